#pragma once

// The compiler extensions that weft uses, apart from target regions (detail/cpu/targets/targets.hpp).

#if defined(__GNUC__)
#define WEFT_PRAGMA(text) _Pragma(#text)
#define WEFT_INLINE [[gnu::always_inline]] inline
#define WEFT_NOINLINE [[gnu::noinline]]
/// Inlines all that a function calls, so that a loop keeps its constants in registers.
#define WEFT_FLATTEN [[gnu::flatten]]
#define WEFT_COLD [[gnu::cold, gnu::noinline]]
/// Unrolls a loop over a register tile, which g++ -O2 would otherwise keep in memory.
#define WEFT_UNROLL WEFT_PRAGMA(GCC unroll 32)
#define WEFT_PREFETCH(address) __builtin_prefetch(address)
/// Hides how a variable changes, so that a short loop is not followed by a long computation of its last
/// value.
#define WEFT_OPAQUE(variable) __asm__("" : "+r"(variable))
#else
#define WEFT_PRAGMA(text)
#define WEFT_INLINE inline
#define WEFT_NOINLINE
#define WEFT_FLATTEN
#define WEFT_COLD
#define WEFT_UNROLL
#define WEFT_PREFETCH(address)
#define WEFT_OPAQUE(variable)
#endif

/// Whether the system has owners of files, mappings, `fork` and `dlopen`. WebAssembly only imitates them.
#if (defined(__unix__) || defined(__APPLE__)) && !defined(__wasm__)
#define WEFT_POSIX 1
#else
#define WEFT_POSIX 0
#endif

/// The standard library of WASI has neither threads nor mutexes, unless it was built for them.
#if defined(__wasi__) && !defined(_REENTRANT)
#define WEFT_THREADS 0
#else
#define WEFT_THREADS 1
#endif

#if defined(__cpp_exceptions)
#define WEFT_EXCEPTIONS 1
#else
#define WEFT_EXCEPTIONS 0
#endif

#pragma once

// A small vector interface, defined once for each instruction set in a namespace of its own: `baseline`
// (xsimd, on SSE2 or NEON) and, on x86, `avx2` and `avx512`. A kernel is written once on it, in an `.inc`
// file that `each.inc` compiles into every such namespace, and `WEFT_FOR_ISA` picks one at run time:
//
//     #define WEFT_KERNELS "weft/cpu/kernels/scale.inc"
//     #include "weft/cpu/isa/each.inc"
//     ...
//     const auto kernel = WEFT_FOR_ISA(cpu.isa(), scale<float>);
//
// The interface:
//
//     Floats, Ints        `lanes` floats or int32s, with the usual operators between vectors
//     broadcast(x)        from a float or an int32
//     load(p, count)      Floats from float and half; Ints from integers of up to 32 bits
//     load_floats(p, count)                  any of those types, as Floats
//     store(p, v, count)  the reverse of `load`; integers saturate
//     for_each_vector(size, body)            calls `body(offset, count)`
//     fma, sqrt, abs, min, max, clamp, select(a < b, x, y), any(a < b), sum_of, max_of, min_of
//     quotient(a, b)      correctly rounded, where `a / b` on NEON is an estimate
//     to_floats, round_to_ints, truncate_to_ints, as_floats, as_ints
//     shift_right(v, bits)                   of Ints, by a count known only at run time
//     multiply_fraction(v, f)                `v * f / 2^31` with halves upward, for an int32 f >= 0
//     gather(table, indices)                 Ints from a table of int16 with one spare entry
//     VectorRounding      `Rounding` for vectors
//
// `count` is left out, `Full{}`, or an int from 0 to `lanes`; lanes past it load as 0 and are never touched.
// `min` and `max` may drop a NaN and `clamp` keeps it. `fma` is not fused on SSE2.
//
// Rules for `.inc` files, each from a compiler's fault: include nothing; pass no vector by value to code
// from outside the file; give lambdas `auto` parameters for vectors; define no friend functions and no
// vector at namespace scope; mark loops over arrays of vectors with WEFT_UNROLL.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <xsimd/xsimd.hpp>

#include "weft/core/compiler.hpp"
#include "weft/core/half.hpp"
#include "weft/cpu/isa.hpp"
#include "weft/ops/common/quantized_arithmetic.hpp"

#if WEFT_X86
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

#if defined(__clang__)
#define WEFT_TARGET_BEGIN(features) \
  WEFT_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define WEFT_TARGET_END WEFT_PRAGMA(clang attribute pop)
#else
// g++ 12 takes the deliberately undefined vectors in its own AVX-512 intrinsics for uninitialised ones.
#define WEFT_TARGET_BEGIN(features)                     \
  WEFT_PRAGMA(GCC push_options)                         \
  WEFT_PRAGMA(GCC target(features))                     \
  WEFT_PRAGMA(GCC diagnostic push)                      \
  WEFT_PRAGMA(GCC diagnostic ignored "-Wuninitialized") \
  WEFT_PRAGMA(GCC diagnostic ignored "-Wmaybe-uninitialized")
#define WEFT_TARGET_END WEFT_PRAGMA(GCC diagnostic pop) WEFT_PRAGMA(GCC pop_options)
#endif

#define WEFT_AVX2_BEGIN WEFT_TARGET_BEGIN("avx2,fma,f16c,bmi2")
#define WEFT_AVX512_BEGIN WEFT_TARGET_BEGIN("avx2,fma,f16c,bmi2,avx512f,avx512bw,avx512dq,avx512vl")

/// The value of a name from an `.inc` file, in the namespace of an instruction set.
#if WEFT_X86
#define WEFT_FOR_ISA(isa, ...)                                        \
  ((isa) >= ::weft::Isa::avx512 ? ::weft::detail::avx512::__VA_ARGS__ \
   : (isa) == ::weft::Isa::avx2 ? ::weft::detail::avx2::__VA_ARGS__   \
                                : ::weft::detail::baseline::__VA_ARGS__)
#else
#define WEFT_FOR_ISA(isa, ...) (static_cast<void>(isa), +::weft::detail::baseline::__VA_ARGS__)
#endif

namespace weft::inline v1::detail {

/// The most `lanes` of any instruction set.
inline constexpr int max_lanes = 16;

/// In place of a count of lanes: all of them, known when compiling.
struct Full {};

template <class T>
WEFT_INLINE T load_unaligned(const void* source) {
  T value;
  std::memcpy(&value, source, sizeof(T));
  return value;
}

/// `memcpy` without a call, for 1 to `2 * Step` bytes or none: two moves that may overlap.
template <std::size_t Step = 16>
WEFT_INLINE void copy_short(void* target, const void* source, std::size_t bytes) {
  if (bytes >= Step) {
    std::memcpy(target, source, Step);
    std::memcpy(static_cast<char*>(target) + bytes - Step, static_cast<const char*>(source) + bytes - Step,
                Step);
  } else if constexpr (Step > 1) {
    copy_short<Step / 2>(target, source, bytes);
  }
}

}  // namespace weft::inline v1::detail

namespace weft::inline v1::detail::baseline {
#include "weft/cpu/isa/baseline.inc"
#if WEFT_X86
#include "weft/cpu/isa/sse2.inc"
#else
#include "weft/cpu/isa/neon.inc"
#endif
}  // namespace weft::inline v1::detail::baseline

#if WEFT_X86
WEFT_AVX2_BEGIN
namespace weft::inline v1::detail::avx2 {
#include "weft/cpu/isa/avx2.inc"
}
WEFT_TARGET_END

WEFT_AVX512_BEGIN
namespace weft::inline v1::detail::avx512 {
#include "weft/cpu/isa/avx512.inc"
}
WEFT_TARGET_END
#endif

#define WEFT_KERNELS "weft/cpu/isa/common.inc"
#include "weft/cpu/isa/each.inc"

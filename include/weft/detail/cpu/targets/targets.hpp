#pragma once

// The targets: the namespaces into which kernels are compiled, and the choice among them at run time.

#include <array>
#include <cstddef>

#include "weft/detail/core/compiler.hpp"
#include "weft/detail/core/flags.hpp"
#include "weft/detail/cpu/runtime/features.hpp"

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

// g++ for Windows spills wide vectors with aligned moves to a stack that it fails to align (its bug 54412).
// These macros have the assembler write the unaligned moves instead, which are as fast.
#if WEFT_X86 && defined(_WIN32) && !defined(__clang__)
#define WEFT_REPLACE(aligned, unaligned) \
  ".macro " aligned " operands:vararg\n" unaligned " \\operands\n.endm\n"
// clang-format off
__asm__(".ifndef weft_moves_are_unaligned\n.set weft_moves_are_unaligned, 1\n"
        WEFT_REPLACE("vmovaps", "vmovups") WEFT_REPLACE("vmovapd", "vmovupd") WEFT_REPLACE("vmovdqa", "vmovdqu")
        WEFT_REPLACE("vmovdqa32", "vmovdqu32") WEFT_REPLACE("vmovdqa64", "vmovdqu64") ".endif");
// clang-format on
#undef WEFT_REPLACE
#endif

#define WEFT_AVX2_BEGIN WEFT_TARGET_BEGIN("avx2,fma,f16c,bmi2")
#define WEFT_AVX512_BEGIN WEFT_TARGET_BEGIN("avx2,fma,f16c,bmi2,avx512f,avx512bw,avx512dq,avx512vl")

// WEFT_IN_EACH_TARGET lists a name from an `.inc` file in each target, the best first. The plus signs make
// a pointer of a function's name.
#if WEFT_X86
#define WEFT_IN_VECTOR_TARGETS(...)                                         \
  +::weft::detail::avx512::__VA_ARGS__, +::weft::detail::avx2::__VA_ARGS__, \
      +::weft::detail::sse2::__VA_ARGS__,
#elif WEFT_NEON
#define WEFT_IN_VECTOR_TARGETS(...) +::weft::detail::neon::__VA_ARGS__,
#elif WEFT_NEON32
#define WEFT_IN_VECTOR_TARGETS(...) +::weft::detail::neon32::__VA_ARGS__,
#elif WEFT_WASM
#define WEFT_IN_VECTOR_TARGETS(...) +::weft::detail::wasm::__VA_ARGS__,
#else
#define WEFT_IN_VECTOR_TARGETS(...)
#endif
#if WEFT_GENERIC
#define WEFT_IN_EACH_TARGET(...) WEFT_IN_VECTOR_TARGETS(__VA_ARGS__) + ::weft::detail::generic::__VA_ARGS__
#else
#define WEFT_IN_EACH_TARGET(...) WEFT_IN_VECTOR_TARGETS(__VA_ARGS__)
#endif

/// The value of a name from an `.inc` file, in the best target that needs no other features than these.
#define WEFT_FOR_TARGET(features, ...) \
  ::weft::detail::for_target(features, {WEFT_IN_EACH_TARGET(__VA_ARGS__)})

namespace weft::inline v1::detail::inline WEFT_FLAGS {

namespace generic {
constexpr Features target_needs() { return feature::none; }
}

// `baseline` is the target that every processor of the architecture runs.
#if WEFT_X86
namespace avx512 {
constexpr Features target_needs() { return feature::avx512; }
}
namespace avx2 {
constexpr Features target_needs() { return feature::avx2; }
}
namespace sse2 {
constexpr Features target_needs() { return feature::sse2; }
}
namespace baseline = sse2;
#elif WEFT_NEON
namespace neon {
constexpr Features target_needs() { return feature::neon; }
}
namespace baseline = neon;
#elif WEFT_NEON32
namespace neon32 {
constexpr Features target_needs() { return feature::neon; }
}
namespace baseline = neon32;
#elif WEFT_WASM
namespace wasm {
constexpr Features target_needs() { return feature::wasm_simd; }
}
namespace baseline = wasm;
#else
namespace baseline = generic;
#endif

WEFT_NOINLINE inline std::size_t best_target(Features features) {
  constexpr std::array needs{WEFT_IN_EACH_TARGET(target_needs)};
  std::size_t target = 0;
  while (target + 1 < needs.size() && !features.has(needs[target]())) ++target;
  return target;
}

template <class Value, std::size_t Targets>
WEFT_INLINE Value for_target(Features features, const Value (&values)[Targets]) {
  return values[best_target(features)];
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

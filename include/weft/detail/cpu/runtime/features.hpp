#pragma once

#include <algorithm>
#include <cstdint>

#include "weft/detail/core/linkage.hpp"

// Which vector targets this program has. The generic one is the only target on a processor that weft does not
// know. Elsewhere it serves just to test that, so a program has it only if it defines WEFT_GENERIC_TARGET.
#if defined(__x86_64__) && defined(__GNUC__)
#define WEFT_X86 1
#else
#define WEFT_X86 0
#endif

#if defined(__aarch64__) && defined(__GNUC__)
#define WEFT_NEON 1
#else
#define WEFT_NEON 0
#endif

// These two cannot be asked for at run time, so the compiler's flags decide: `-mfpu=neon` and `-msimd128`.
#if defined(__arm__) && defined(__ARM_NEON) && defined(__GNUC__)
#define WEFT_NEON32 1
#else
#define WEFT_NEON32 0
#endif

#if defined(__wasm_simd128__)
#define WEFT_WASM 1
#else
#define WEFT_WASM 0
#endif

#if defined(WEFT_GENERIC_TARGET) || !(WEFT_X86 || WEFT_NEON || WEFT_NEON32 || WEFT_WASM)
#define WEFT_GENERIC 1
#else
#define WEFT_GENERIC 0
#endif

namespace weft::inline v1::detail {

/// A set of extensions to a processor's instructions. Kernels say which they need, and never ask where an
/// instruction set stands in an order, since extensions do not form a ladder.
struct Features {
  std::uint32_t bits = 0;

  constexpr bool has(Features wanted) const { return (bits & wanted.bits) == wanted.bits; }
  constexpr Features operator|(Features other) const { return {bits | other.bits}; }
  constexpr Features operator&(Features other) const { return {bits & other.bits}; }
  constexpr Features without(Features other) const { return {bits & ~other.bits}; }
};

namespace feature {
inline constexpr Features none{};
inline constexpr Features sse2{1 << 0};
/// With FMA, F16C and BMI2.
inline constexpr Features avx2{1 << 1};
/// F, BW, DQ and VL.
inline constexpr Features avx512{1 << 2};
inline constexpr Features avx512_vnni{1 << 3};
inline constexpr Features neon{1 << 4};
inline constexpr Features neon_dot{1 << 5};
/// Products of halves that are summed in float.
inline constexpr Features neon_fhm{1 << 6};
inline constexpr Features neon_i8mm{1 << 7};
/// The dot products of `avx512_vnni` on 256 bits, in another encoding. Neither implies the other.
inline constexpr Features avx_vnni{1 << 8};
inline constexpr Features wasm_simd{1 << 9};
}  // namespace feature

/// A build that looks for races defines WEFT_SHARE_ALL_WORK, so that threads meet in the smallest problems.
#if defined(WEFT_SHARE_ALL_WORK)
inline constexpr bool shares_all_work = true;
#else
inline constexpr bool shares_all_work = false;
#endif

/// The work for which it pays to call on another thread: a few microseconds of float multiply-adds.
inline constexpr std::int64_t worthwhile_macs = shares_all_work ? 1 : 128 << 10;

/// The bytes of data cache that one core has to itself. The defaults stand in where the system does not say.
struct CacheSizes {
  std::int64_t level1 = 32 << 10;
  std::int64_t level2 = 512 << 10;

  /// What a kernel may fill with activations that it reads again. The rest of the second level is for the
  /// weights that stream through it. More than 256 KiB gains nothing, since the weights' traffic is by then
  /// small.
  constexpr std::int64_t working_bytes() const { return std::min<std::int64_t>(level2 / 2, 256 << 10); }
};

/// All that kernels and their plans know of a processor.
struct Processor {
  Features features{};
  CacheSizes caches{};
};

}  // namespace weft::inline v1::detail

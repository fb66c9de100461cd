#pragma once

// The micro-kernels of the implicit GEMM. One multiplies many patches by one panel of packed weights.
//
// A patch is the input of one output pixel: a row of the left matrix. It is never gathered, but read where
// it lies, as some contiguous runs at fixed offsets from its origin. A panel is 1 to 4 vectors of columns
// (output channels), stored as [run][step][column][depth].

#include <array>
#include <limits>
#include <span>
#include <string_view>

#include "weft/cpu/isa/products.hpp"

namespace weft::inline v1::detail {

/// Steps through pixels: `step` bytes from one to the next, and `gap` more after every `width` of them.
template <class Byte>
struct PixelWalk {
  Byte* origin = nullptr;
  Index step = 0;
  Index width = std::numeric_limits<Index>::max();
  Index gap = 0;
  Index column = 0;
  Index offset = 0;

  template <class T>
  WEFT_INLINE T* next() {
    T* pixel = reinterpret_cast<T*>(origin + offset);
    const bool wraps = ++column == width;
    offset += step + (wraps ? gap : 0);
    column = wraps ? 0 : column;
    return pixel;
  }
};

inline constexpr std::array<Index, 1> single_run{0};

struct Patches {
  PixelWalk<const std::byte> walk;
  Index count = 0;
  /// The byte offset of each run from a patch's origin.
  std::span<const Index> runs = single_run;
};

struct PanelJob {
  Patches patches;
  /// In each run.
  Index steps = 0;
  const std::byte* weights = nullptr;
  /// Weights that will be needed next, which the first tiles prefetch.
  std::span<const std::byte> upcoming{};
  PixelWalk<std::byte> output;
  /// Those that exist. Only the last vector may be partial.
  int columns = 0;
  /// What each column's sum starts from: floats or int32s.
  const void* offsets = nullptr;
  /// If not null, what to take off each patch's sums.
  const std::int32_t* patch_offsets = nullptr;
  const float* scales = nullptr;
  Clamp activation{};
  Rounding rounding{};
  bool signed_output = false;
  /// A single patch may meet several whole panels of the widest kind, which follow each other in memory.
  Index panels = 1;
};

using PanelKernel = void (*)(const PanelJob&);

/// The kernels for panels of 1, 2, ... vectors. The first and the widest always exist.
using PanelKernels = std::array<PanelKernel, 4>;

/// One kind of arithmetic on one instruction set, with what its packer needs to know.
struct GemmKernels {
  std::string_view name;
  /// What patches and panels hold.
  DataType input;
  DataType weight;
  int lanes;
  int depth;
  int widest;
  /// These store the operator's result.
  PanelKernels finished;
  /// These store int32 sums, for integer arithmetic.
  PanelKernels sums{};
};

}  // namespace weft::inline v1::detail

#define WEFT_KERNELS "weft/cpu/kernels/gemm/epilogues.inc"
#include "weft/cpu/isa/each.inc"
#define WEFT_KERNELS "weft/cpu/kernels/gemm/tiles.inc"
#include "weft/cpu/isa/each.inc"

namespace weft::inline v1::detail {

/// The kernels for activations of type `T`.
template <class T>
const GemmKernels& gemm_kernels(Isa isa) {
  using Kind = std::conditional_t<sizeof(T) == 1, std::uint8_t, T>;
#if WEFT_X86
  if constexpr (sizeof(T) == 1) {
    if (isa == Isa::avx512_vnni) return avx512::byte_kernels<avx512::VnniByteDot>;
  } else if constexpr (std::same_as<T, std::int16_t>) {
    if (isa == Isa::avx512_vnni) return avx512::word_kernels<avx512::VnniWordDot>;
  }
#else
  if constexpr (sizeof(T) == 1) {
    if (isa == Isa::neon_i8mm) return baseline::byte_kernels<baseline::PairedDot>;
    if (isa == Isa::neon_dot) return baseline::byte_kernels<baseline::SignedDot>;
  }
#endif
  return WEFT_FOR_ISA(isa, kernels_for<Kind>)();
}

/// Those for float or half activations with this many symmetric int8 weights. A large matrix stays int8,
/// since its time goes into reading it. One that fits a cache takes two bytes a weight, which widen faster.
template <class T>
const GemmKernels& hybrid_kernels(Isa isa, Index weights) {
  constexpr Index most_in_cache = 1 << 18;
  return WEFT_FOR_ISA(isa, hybrid_kernels_for<T>)(weights <= most_in_cache);
}

}  // namespace weft::inline v1::detail

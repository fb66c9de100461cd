#pragma once

// Compiles the micro-kernels for each instruction set, and chooses among them.

#include "weft/cpu/kernels/gemm/packed_matrix.hpp"
#include "weft/cpu/kernels/gemm/staging.hpp"

#define WEFT_KERNELS "weft/cpu/kernels/gemm/epilogues.inc"
#include "weft/cpu/isa/each.inc"
#define WEFT_KERNELS "weft/cpu/kernels/gemm/tiles.inc"
#include "weft/cpu/isa/each.inc"

namespace weft::inline v1::detail {

/// The kernels for activations of type `T`. Halves are multiplied as they are only by `weights` of that type.
template <class T>
const GemmKernels& gemm_kernels(Isa isa, [[maybe_unused]] DataType weights = DataType::none) {
  using Kind = std::conditional_t<sizeof(T) == 1, std::uint8_t, T>;
#if WEFT_X86
  if constexpr (sizeof(T) == 1) {
    if (isa == Isa::avx512_vnni) return avx512::kernels_for<Kind, avx512::VnniByteDot>();
  } else if constexpr (std::same_as<T, std::int16_t>) {
    if (isa == Isa::avx512_vnni) return avx512::kernels_for<T, avx512::VnniWordDot>();
  }
#else
  if constexpr (sizeof(T) == 1) {
    if (isa == Isa::neon_i8mm) return baseline::kernels_for<Kind, baseline::PairedDot>();
    if (isa >= Isa::neon_dot) return baseline::kernels_for<Kind, baseline::SignedDot>();
  } else if constexpr (std::same_as<T, half>) {
    if (isa >= Isa::neon_fp16 && weights == DataType::float16)
      return baseline::kernels_for<T, baseline::HalfDot>();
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

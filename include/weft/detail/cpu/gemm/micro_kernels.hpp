#pragma once

// Compiles the micro-kernels for each instruction set, and chooses among them.

#include "weft/detail/cpu/gemm/staging.hpp"
#include "weft/detail/cpu/gemm/weight_formats.hpp"

#define WEFT_KERNELS "weft/detail/cpu/gemm/epilogues.inc"
#include "weft/detail/cpu/targets/each.inc"
#define WEFT_KERNELS "weft/detail/cpu/gemm/tiles.inc"
#include "weft/detail/cpu/targets/each.inc"
#define WEFT_KERNELS "weft/detail/cpu/gemm/panels.inc"
#include "weft/detail/cpu/targets/each.inc"
#define WEFT_KERNELS "weft/detail/cpu/gemm/micro_kernels.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// The kernels for activations of type `T`. Halves are multiplied as they are only by `weights` of that type.
template <class T>
const GemmKernels& gemm_kernels(Features features, DataType weights = DataType::none) {
  using Kind = std::conditional_t<sizeof(T) == 1, std::uint8_t, T>;
  if (weights != DataType::float16) features = features.without(feature::neon_fhm);
  return WEFT_FOR_TARGET(features, MicroKernels<Kind>::best)(features);
}

/// Those for float or half activations with this many symmetric int8 weights. A large matrix stays int8,
/// since its time goes into reading it. One that fits a cache takes two bytes a weight, which widen faster.
template <class T>
const GemmKernels& hybrid_kernels(Features features, Index weights) {
  constexpr Index most_in_cache = 1 << 18;
  return WEFT_FOR_TARGET(features, HybridMicroKernels<T>::choose)(weights <= most_in_cache);
}

/// The micro-kernels for a matrix product whose time goes into reading weights, so that int8 ones are
/// better left narrow even under float activations.
template <class T>
const GemmKernels& compact_kernels(Features features, const TensorInfo& weights) {
  if constexpr (OneOf<T, FloatTypes>) {
    if (weights.type == DataType::int8 && weights.quantization.zero_point == 0)
      return hybrid_kernels<T>(features, weights.shape.size());
  }
  const GemmKernels& usual = gemm_kernels<T>(features, weights.type);
  return usual.compact != nullptr ? *usual.compact : usual;
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

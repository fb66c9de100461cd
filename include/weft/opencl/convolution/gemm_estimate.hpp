#pragma once

#include <algorithm>

#include "weft/opencl/convolution/gemm_variants.hpp"
#include "weft/opencl/tuner.hpp"

namespace weft::inline v1::detail {

/// The size of a matrix product, with its depth counted in steps.
struct GemmSize {
  Index rows = 0;
  Index columns = 0;
  Index steps = 0;
  Index planes = 1;

  Index blocks(const GemmVariant& variant) const {
    return divide_up<Index>(rows, variant.block_rows()) * divide_up<Index>(columns, variant.block_columns()) *
           planes;
  }
};

/// For CPUs, and GPUs whose local memory is only a cache: a small direct tile that wastes the least work.
inline double estimate_without_local_memory(const OpenCLDevice& device, const GemmSize& size,
                                            const GemmVariant& variant) {
  constexpr double reluctance = 4;
  const bool preferred = variant.method == GemmMethod::direct && variant.slices == 1 && variant.rows == 4 &&
                         variant.quads == (device.is_gpu ? 1 : 2) && variant.depth == 1;
  const double work =
      static_cast<double>(size.blocks(variant)) * variant.block_rows() * variant.block_columns();
  return preferred ? work : work * reluctance;
}

/// The relative time of a variant.
inline double estimate_gemm(const OpenCLDevice& device, const GemmSize& size, const GemmVariant& variant) {
  const Index rounds = divide_up<Index>(size.steps, variant.on_tensor_cores() ? 4 : 1);
  if (variant.slices > std::max<Index>(rounds, 1) * 2) return unsuitable;
  if (!device.has_fast_local_memory) return estimate_without_local_memory(device, size, variant);
  const double blocks = static_cast<double>(divide_up<Index>(size.blocks(variant), device.compute_units));
  const double turns = static_cast<double>(divide_up<Index>(rounds, variant.slices));
  const double loads = (variant.rows + 4 * variant.quads) * (variant.method == GemmMethod::tiled ? 1 : 3);
  const double products = variant.rows * variant.quads * (variant.on_tensor_cores() ? 3 : 4);
  return blocks * variant.group() / 32 * (turns * std::max(products, loads) + 30) +
         turns * 300 / variant.depth;
}

/// The same for the products of a Winograd convolution, with its two transforms.
inline double estimate_winograd(const OpenCLDevice& device, const GemmSize& size,
                                const GemmVariant& variant) {
  return estimate_gemm(device, size, variant) * 100;
}

}  // namespace weft::inline v1::detail

#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "weft/detail/opencl/gemm/variants.hpp"
#include "weft/detail/opencl/runtime/tuner.hpp"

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
                         variant.quads == (device.is_gpu ? 1 : 2) && variant.depth == 1 && !variant.winograd;
  const double work =
      static_cast<double>(size.blocks(variant)) * variant.block_rows() * variant.block_columns();
  return preferred ? work : work * reluctance;
}

/// Nanoseconds for each thing that one compute unit does. They were fitted to the times of all variants on
/// the layers of image classifiers, at small and large batches, on an NVIDIA H200.
struct GemmCosts {
  double product;      ///< A warp multiplies one chunk by one quad.
  double row_load;     ///< A warp loads a chunk for each of its rows, if no two items share one.
  double traffic;      ///< A group fetches 16 bytes.
  double result;       ///< A warp finishes and stores one quad.
  double partial_sum;  ///< A warp passes one quad through local memory.
  double warp;         ///< A warp starts.
  double latency;      ///< A group waits for a round of loads.
  double dependency;   ///< The part of a product that other warps cannot hide.
  double slice;        ///< An item adds one partial sum.
};

/// In the order of `GemmMethod`.
inline constexpr std::array<GemmCosts, 3> gemm_costs{{
    {1.6, 6.7, 0.028, 7, 4.6, 19, 460, 0, 30},
    {1.8, 9.4, 0.11, 11, 0, 9, 170, 2.5, 0},
    {2.8, 1.3, 0.11, 21, 0, 43, 740, 0, 53},
}};

/// Each program costs a fraction of a second to build, so small layers share one unless another is clearly
/// faster.
inline double cost_of_another_program(const GemmVariant& variant) {
  constexpr double nanoseconds = 2500;
  constexpr int usual_group = 256;
  const bool usual_tile =
      variant.on_tensor_cores() ? variant.rows == 2 : variant.rows == 4 && variant.quads == 1;
  return usual_tile && variant.slices > 1 && variant.group() == usual_group ? 0 : nanoseconds;
}

/// How many groups a compute unit holds at once, as far as its registers decide that.
inline Index resident_groups(const GemmVariant& variant) {
  constexpr int registers = 65536;
  constexpr int base_registers = 48;
  constexpr int registers_per_quad = 6;
  return std::max(
      registers / variant.group() / (base_registers + registers_per_quad * variant.rows * variant.quads), 1);
}

/// In nanoseconds, for a device with fast local memory. A work-item's reduction has so many rounds.
inline double estimate_with_local_memory(const OpenCLDevice& device, const GemmSize& size,
                                         const GemmVariant& variant, Index rounds) {
  const GemmCosts& cost = gemm_costs[static_cast<std::size_t>(variant.method)];
  const Index blocks = divide_up<Index>(size.blocks(variant), device.compute_units);
  const auto waves = static_cast<double>(divide_up(blocks, resident_groups(variant)));
  const auto warps = static_cast<double>(blocks * variant.group()) / GemmVariant::warp_size;
  const auto turns =
      static_cast<double>(variant.method == GemmMethod::tiled ? round_up<Index>(rounds, variant.depth)
                                                              : divide_up<Index>(rounds, variant.slices));
  const auto fetches =
      static_cast<double>(blocks * size.steps * (variant.block_rows() + variant.block_columns()));
  const int cells = variant.rows * variant.quads;
  const double turn = cost.product * cells + cost.row_load * variant.rows / variant.across;
  double time = warps * (cost.warp + turns * turn + cost.result * cells / variant.slices) +
                cost.traffic * fetches +
                waves * turns * (cost.latency / variant.depth + cost.dependency * cells);
  if (variant.slices > 1)
    time += warps * cost.partial_sum * cells + waves * cost.slice * round_up(cells, variant.slices);
  return time + cost_of_another_program(variant);
}

/// The time of a variant: in nanoseconds on a device with fast local memory, and otherwise only relative.
inline double estimate_gemm(const OpenCLDevice& device, const GemmSize& size, const GemmVariant& variant) {
  constexpr double after_all_others = 1e30;
  // By `HalfArithmetic`. Products in half are for the tuner to find, whereas a user who asked for sums gets
  // them.
  constexpr std::array factors{1.0, 1.01, 0.5};
  const Index rounds = divide_up<Index>(size.steps, variant.on_tensor_cores() ? 4 : 1);
  if (variant.slices > std::max<Index>(rounds, 1) * 2) return unsuitable;
  if (variant.is_last_resort) return after_all_others / variant.group();
  const double time = device.has_fast_local_memory ? estimate_with_local_memory(device, size, variant, rounds)
                                                   : estimate_without_local_memory(device, size, variant);
  return time * factors[static_cast<std::size_t>(variant.halves)];
}

/// The same for the products of a Winograd convolution, with its two transforms.
inline double estimate_winograd(const OpenCLDevice& device, const GemmSize& size,
                                const GemmVariant& variant) {
  constexpr double two_launches = 15000;
  constexpr double per_element = 0.15;
  const double products = estimate_gemm(device, size, variant);
  if (!device.has_fast_local_memory) return products;
  const auto elements = static_cast<double>(size.planes * size.rows * (4 * size.steps + size.columns));
  return products + two_launches + per_element * elements / device.compute_units;
}

/// The products of a depthwise convolution that gives `rows` pixels, counted in quads.
inline double depthwise_products(const Filter& depthwise, Index rows) {
  return static_cast<double>(rows * depthwise.taps() * divide_up<Index>(depthwise.outputs, 4));
}

/// The time of a depthwise convolution and of the best variant of the pointwise one after it.
inline double estimate_separate(const OpenCLDevice& device, const GemmSize& size, const Filter& depthwise,
                                std::span<const GemmVariant> variants) {
  constexpr double launch = 6000;
  constexpr double per_product = 0.14;
  if (!device.has_fast_local_memory) return 0;
  double least = unsuitable;
  for (const GemmVariant& variant : variants) least = std::min(least, estimate_gemm(device, size, variant));
  return least + launch + per_product * depthwise_products(depthwise, size.rows) / device.compute_units;
}

/// The time of both in one launch, where each block of columns repeats the depthwise work.
inline double estimate_fused(const OpenCLDevice& device, const GemmSize& size, const Filter& depthwise,
                             const GemmVariant& variant) {
  constexpr double per_product = 0.25;
  constexpr double per_product_of_an_item = 40;
  const Index blocks = divide_up<Index>(size.blocks(variant), device.compute_units);
  const double products = depthwise_products(depthwise, variant.block_rows());
  return estimate_gemm(device, size, variant) + per_product * products * static_cast<double>(blocks) +
         per_product_of_an_item * products / variant.group() *
             static_cast<double>(divide_up(blocks, resident_groups(variant)));
}

}  // namespace weft::inline v1::detail

#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "weft/detail/opencl/gemm/filter.hpp"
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

/// How many groups a compute unit holds at once, as far as its registers decide that.
inline Index resident_groups(const GemmVariant& variant) {
  constexpr int registers = 65536;
  // A work-item that reads its operands from local memory holds fewer addresses.
  const int base_registers = variant.method == GemmMethod::tiled ? 32 : 48;
  constexpr int registers_per_quad = 6;
  return std::max(
      registers / variant.group() / (base_registers + registers_per_quad * variant.rows * variant.quads), 1);
}

/// The groups that each compute unit gets, and in how many waves it runs them.
struct Occupancy {
  Occupancy(const OpenCLDevice& device, const GemmSize& size, const GemmVariant& variant)
      : blocks(static_cast<double>(divide_up<Index>(size.blocks(variant), device.compute_units))),
        waves(std::ceil(blocks / static_cast<double>(resident_groups(variant)))) {}

  double blocks;
  double waves;
};

/// In nanoseconds, for a device with fast local memory. A work-item's reduction has so many rounds.
inline double estimate_with_local_memory(const OpenCL& gpu, const GemmSize& size, const GemmVariant& variant,
                                         Index rounds) {
  const DeviceCosts& costs = gpu.runtime().costs;
  const std::array methods{&costs.direct, &costs.tiled, &costs.tensor_cores, &costs.pipelined};
  const MethodCosts& cost = *methods[static_cast<std::size_t>(variant.method)];
  const auto [blocks, waves] = Occupancy(gpu.device(), size, variant);
  const double warps = blocks * variant.group() / GemmVariant::warp_size;
  const auto turns =
      static_cast<double>(variant.method == GemmMethod::tiled ? round_up<Index>(rounds, variant.depth)
                                                              : divide_up<Index>(rounds, variant.slices));
  const double fetches =
      blocks * static_cast<double>(size.steps * (variant.block_rows() + variant.block_columns()));
  const int cells = variant.rows * variant.quads;
  const double turn =
      cost.product * cells + cost.row_load * variant.rows / variant.across + cost.weight_load * variant.quads;
  double time = warps * (cost.warp + turns * turn + cost.result * cells / variant.slices) +
                cost.traffic * fetches +
                waves * (cost.wave + turns * (cost.latency / variant.depth + cost.dependency * cells));
  if (variant.slices > 1)
    time += warps * cost.partial_sum * cells + waves * cost.slice * round_up(cells, variant.slices);
  return costs.kernel + time + (variant.is_usual() ? 0 : costs.another_program);
}

/// The time of a variant: in nanoseconds on a device with fast local memory, and otherwise only relative.
inline double estimate_gemm(const OpenCL& gpu, const GemmSize& size, const GemmVariant& variant) {
  const OpenCLDevice& device = gpu.device();
  constexpr double after_all_others = 1e30;
  // By `HalfArithmetic`. Products in half are for the tuner to find, whereas a user who asked for sums gets
  // them.
  constexpr std::array factors{1.0, 1.01, 0.5};
  const Index rounds = divide_up<Index>(size.steps, variant.on_tensor_cores() ? 4 : 1);
  if (variant.slices > std::max<Index>(rounds, 1) * 2) return unsuitable;
  if (variant.is_last_resort) return after_all_others / variant.group();
  const double time = device.has_fast_local_memory ? estimate_with_local_memory(gpu, size, variant, rounds)
                                                   : estimate_without_local_memory(device, size, variant);
  return time * factors[static_cast<std::size_t>(variant.halves)];
}

/// The same for the products of a Winograd convolution, with its two transforms.
inline double estimate_winograd(const OpenCL& gpu, const GemmSize& size, const GemmVariant& variant) {
  const DeviceCosts& costs = gpu.runtime().costs;
  const double products = estimate_gemm(gpu, size, variant);
  if (!gpu.device().has_fast_local_memory) return products;
  const auto elements = static_cast<double>(size.planes * size.rows * (4 * size.steps + size.columns));
  return products + 2 * (costs.launch + costs.kernel) +
         costs.winograd_element * elements / gpu.device().compute_units;
}

/// The products of a depthwise convolution that gives `rows` pixels, counted in quads.
inline double depthwise_products(const Filter& depthwise, Index rows) {
  return static_cast<double>(rows * depthwise.taps() * divide_up<Index>(depthwise.outputs, 4));
}

/// The time of a depthwise convolution in a kernel of its own.
inline double estimate_depthwise(const OpenCL& gpu, const Filter& depthwise, Index rows) {
  const DeviceCosts& costs = gpu.runtime().costs;
  return costs.kernel +
         costs.depthwise_product * depthwise_products(depthwise, rows) / gpu.device().compute_units;
}

/// What it adds to a pointwise convolution as a prologue, which each block of columns repeats.
inline double estimate_filtering(const OpenCL& gpu, const GemmSize& size, const Filter& depthwise,
                                 const GemmVariant& variant) {
  const DeviceCosts& costs = gpu.runtime().costs;
  const auto [blocks, waves] = Occupancy(gpu.device(), size, variant);
  const double products = depthwise_products(depthwise, variant.block_rows());
  const auto taps = static_cast<double>(depthwise.taps());
  return costs.fused_product * blocks * products +
         costs.fused_latency * waves * taps * std::ceil(products / taps / variant.group());
}

/// What it adds in turn if each block expands so many `pixels` first.
inline double estimate_expansion(const OpenCL& gpu, const GemmSize& size, const DeviceFilter& expand,
                                 Index pixels, const GemmVariant& variant) {
  const DeviceCosts& costs = gpu.runtime().costs;
  const Filter& filter = expand.layout().filter;
  const auto [blocks, waves] = Occupancy(gpu.device(), size, variant);
  const auto items = static_cast<double>(divide_up<Index>(pixels, 4) * divide_up<Index>(filter.outputs, 4));
  const auto steps = static_cast<double>(divide_up<Index>(filter.inputs, 4));
  // Four channels are one word of bytes, whose products run at half the rate.
  const double words = expand.format().arithmetic == Arithmetic::bytes ? 2 : 4;
  return costs.expansion_product * blocks * items / GemmVariant::warp_size * steps * words +
         waves * std::ceil(items / variant.group()) * (costs.expansion_item + costs.expansion_step * steps);
}

}  // namespace weft::inline v1::detail

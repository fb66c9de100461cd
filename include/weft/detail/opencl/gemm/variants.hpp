#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "weft/detail/opencl/gemm/sum_format.hpp"

namespace weft::inline v1::detail {

/// How operands reach the work-items, as in kernels_cl/gemm.cl.j2.
enum class GemmMethod : std::uint8_t { direct, tiled, tensor_cores, pipelined };

/// How much of a product of halves is computed in half, as in kernels_cl/gemm.cl.j2.
enum class HalfArithmetic : std::uint8_t { none, products, sums };

/// One way to run the implicit GEMM. Every size is a power of two. The direct and tensor-core methods take
/// `across`, `down` and `slices` as arguments, so that one program serves many layers.
struct GemmVariant {
  static constexpr int warp_size = 32;
  static constexpr int usual_group = 256;

  GemmMethod method = GemmMethod::direct;
  /// The tile of one work-item: rows, by quads of four columns.
  int rows = 4;
  int quads = 1;
  /// The work-items, or warps for the tensor cores, that cover a block.
  int across = 1;
  int down = 1;
  /// Into how many parts a group splits the reduction.
  int slices = 1;
  /// The steps that are loaded at once, or the stages of a pipeline.
  int depth = 1;
  /// Whether the product is that of a Winograd convolution.
  bool winograd = false;
  HalfArithmetic halves = HalfArithmetic::none;
  /// Whether it is only for a device that refuses the others.
  bool is_last_resort = false;

  bool on_tensor_cores() const { return method >= GemmMethod::tensor_cores; }
  /// Whether both operands pass through local memory, whose shape is then part of the program.
  bool stages_operands() const { return method == GemmMethod::tiled || method == GemmMethod::pipelined; }
  int group() const { return across * down * slices * (on_tensor_cores() ? warp_size : 1); }
  int block_rows() const { return rows * down * (on_tensor_cores() ? 8 : 1); }
  int block_columns() const { return quads * across * (on_tensor_cores() ? 16 : 4); }
  int launches() const { return winograd ? 3 : 1; }

  /// Each program costs a fraction of a second to build, so small layers share this one unless another is
  /// clearly faster.
  bool is_usual() const {
    const bool usual_tile = on_tensor_cores() ? rows == 2 : rows == 4 && quads == 1 && depth == 1;
    return usual_tile && slices > 1 && group() == usual_group;
  }

  std::size_t local_bytes(const SumFormat& format) const {
    const std::size_t sum_bytes = format.activations == DataType::int16 ? 2 * vector_bytes : vector_bytes;
    if (method == GemmMethod::tiled) return 2 * vector_bytes * depth * (block_rows() + 4 + block_columns());
    if (method == GemmMethod::pipelined) return 4 * vector_bytes * depth * (block_rows() + block_columns());
    return slices > 1 ? sum_bytes * rows * quads * group() : 0;
  }

  std::string_view method_name() const {
    constexpr std::array names{"DIRECT", "TILED", "TENSOR_CORES", "PIPELINED"};
    return names[static_cast<std::size_t>(method)];
  }
};

/// For example `direct 4x8 by 16x4/2 depth 1`: the tile, the team, and the slices.
inline std::string to_string(const GemmVariant& variant) {
  constexpr std::array names{"direct ", "tiled ", "mma ", "pipelined mma "};
  constexpr std::array arithmetics{"", "half products ", "half sums "};
  return text(arithmetics[static_cast<std::size_t>(variant.halves)], variant.winograd ? "winograd " : "",
              names[static_cast<std::size_t>(variant.method)], variant.rows, 'x', 4 * variant.quads, " by ",
              variant.down, 'x', variant.across, '/', variant.slices, " depth ", variant.depth);
}

/// Adds the ways in which a group of `members` work-items or warps can be arranged around a tile.
inline void add_arrangements(std::vector<GemmVariant>& list, GemmVariant variant, int members, bool split,
                             int narrowest = 4) {
  const int widest = variant.on_tensor_cores() ? 4 : 16;
  narrowest = variant.on_tensor_cores() ? 1 : std::min(members, narrowest);
  for (variant.across = narrowest; variant.across <= std::min(members, widest); variant.across *= 2) {
    for (variant.down = members / variant.across; variant.down >= 1; variant.down /= 2) {
      variant.slices = members / variant.across / variant.down;
      if ((variant.slices > 1) == split) list.push_back(variant);
    }
  }
}

/// The variants that a device can run. The first needs no local memory, and only a small group.
inline std::vector<GemmVariant> gemm_variants(const OpenCL& gpu, const SumFormat& format,
                                              bool with_winograd) {
  using enum GemmMethod;
  std::vector<GemmVariant> list;
  if (format.arithmetic != Arithmetic::halves) {
    add_arrangements(list, {direct, 4, 1}, group_size(gpu, 64), false);
    add_arrangements(list, {direct, 4, 2}, group_size(gpu, 64), false);
    const std::size_t plain_count = list.size();
    for (const int side : {4, 2, 1}) {
      if (side * side < group_size(gpu, 64))
        list.push_back({.across = side, .down = side, .is_last_resort = true});
    }
    const bool is_all_half = format.activations == DataType::float16 && format.weights == DataType::float16;
    for (std::size_t index = 0; is_all_half && gpu.runtime().traits.multiplies_halves && index < plain_count;
         ++index) {
      list.emplace_back(GemmVariant(list[index])).halves =
          gpu.runtime().half_sums ? HalfArithmetic::sums : HalfArithmetic::products;
    }
    add_arrangements(list, {.rows = 4, .depth = 2}, 128, false);
    for (const int members : {128, 256}) {
      add_arrangements(list, {.rows = 2, .depth = 2}, members, true);
      add_arrangements(list, {.rows = 4, .depth = 2}, members, true);
      add_arrangements(list, {.rows = 8}, members, true);
    }
    add_arrangements(list, {.rows = 4}, GemmVariant::usual_group, true, 1);
    for (const int depth : {2, 4}) {
      list.insert(list.end(), {{tiled, 8, 2, 16, 16, 1, depth},
                               {tiled, 8, 2, 8, 16, 1, depth},
                               {tiled, 8, 2, 16, 8, 1, depth},
                               {tiled, 8, 2, 8, 8, 1, depth},
                               {tiled, 8, 1, 16, 8, 1, depth},
                               {tiled, 8, 1, 8, 16, 1, depth},
                               {tiled, 4, 1, 16, 16, 1, depth},
                               {tiled, 4, 1, 8, 16, 1, depth},
                               {tiled, 4, 1, 8, 8, 1, depth}});
    }
  }
  if (format.word_channels() > 1 && has_tensor_cores(gpu.device())) {
    for (const GemmVariant& tile : {GemmVariant{tensor_cores, 2, 2, 1, 1, 1, 2},
                                    {tensor_cores, 4, 2, 1, 1, 1, 2},
                                    {tensor_cores, 4, 4},
                                    {tensor_cores, 8, 2}}) {
      add_arrangements(list, tile, 4, false);
      for (const int warps : {4, 8}) add_arrangements(list, tile, warps, true);
      if (tile.rows == 2) add_arrangements(list, tile, 16, true);
    }
    list.insert(list.end(), {{pipelined, 8, 2, 4, 2, 1, 2},
                             {pipelined, 8, 4, 2, 2, 1, 2},
                             {pipelined, 8, 2, 2, 4, 1, 2},
                             {pipelined, 8, 2, 2, 2, 1, 3},
                             {pipelined, 4, 2, 2, 4, 1, 3},
                             {pipelined, 4, 2, 4, 2, 1, 3},
                             {pipelined, 4, 2, 2, 2, 1, 4},
                             {pipelined, 4, 2, 1, 4, 1, 3},
                             {pipelined, 2, 2, 1, 4, 1, 4}});
  }
  std::erase_if(list, [&](const GemmVariant& variant) {
    const std::size_t local_bytes = variant.local_bytes(format);
    return variant.group() > group_size(gpu, variant.group()) ||
           (local_bytes > 0 && local_bytes >= gpu.device().local_memory_bytes);
  });
  for (std::size_t index = 0, count = list.size(); with_winograd && index < count; ++index) {
    const bool is_usual = list[index].halves == HalfArithmetic::none && !list[index].is_last_resort;
    if (is_usual && list[index].slices == 1) list.emplace_back(GemmVariant(list[index])).winograd = true;
  }
  return list;
}

}  // namespace weft::inline v1::detail

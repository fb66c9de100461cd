#pragma once

// Products whose weights have a scale for each block of inputs.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/import/common/block_weights.hpp"
#include "weft/detail/import/onnx/weights.hpp"

namespace weft::inline v1::detail::onnx {

/// Weights [outputs, inputs] from functions that give each one and each block's zero point, as signed
/// numbers.
inline Term block_weights(const Node& node, const Shape& shape, BlockScales blocks, const auto& weight_at,
                          const auto& zero_point_at) {
  const TensorInfo info{DataType::int8, shape};
  const std::shared_ptr<std::byte> stored = node.scope().import().tensors.allocate(info.bytes());
  std::byte* next = stored.get();
  const Index inputs = shape[1];
  for (Index output = 0; output < shape[0]; ++output) {
    for (Index input = 0; input < inputs; ++input) *next++ = static_cast<std::byte>(weight_at(output, input));
    for (Index block = 0; block * blocks.block_size < inputs; ++block)
      blocks.zero_points.push_back(static_cast<std::int8_t>(zero_point_at(output, block)));
  }
  const Site& site = node.site();
  return {site, add_block_weights(site.builder, {stored.get(), info}, stored, std::move(blocks), site.name)};
}

/// The constants behind a blocked DequantizeLinear that gives an operand, perhaps through a Transpose. It is
/// `Term{}` unless the blocks run along the inputs.
inline Term dequantized_blocks(const Node& node, int slot, int output_axis) {
  if (node[slot].rank() != 2 || node[slot].shape().size() == 0) return {};
  const std::optional<Node> transpose = node.source(slot, "Transpose");
  if (transpose && transpose->integers("perm", {1, 0}) == std::vector{1, 0}) output_axis = 1 - output_axis;
  const std::optional<Node> source =
      transpose ? transpose->source(0, "DequantizeLinear") : node.source(slot, "DequantizeLinear");
  if (!source || source->integer("block_size", 0) <= 0) return {};
  const Term stored = (*source)[0];
  const Term scales = (*source)[1];
  const Term zero_points = source->optional(2);
  if (!stored.is_constant() || !is_8bit(stored.type()) || !scales.is_constant() || !is_float(scales.type()) ||
      stored.axis(source->integer("axis", 1)) == output_axis)
    return {};
  const FileTensor* const file = node.scope().binding(source->file().inputs[0]).tensor;
  BlockScales blocks{file != nullptr && file->element.is_4bit() ? 4 : 8, source->integer("block_size")};
  const Shape shape{stored.shape()[output_axis], stored.shape()[1 - output_axis]};
  const Index row_blocks = divide_up(shape[1], blocks.block_size);
  const Shape table = output_axis == 0 ? Shape{shape[0], row_blocks} : Shape{row_blocks, shape[0]};
  const bool has_own_zeros =
      zero_points && zero_points.is_constant() && zero_points.info() == TensorInfo{stored.type(), table};
  if (scales.shape() != table || (zero_points && !has_own_zeros)) return {};

  const auto outputs_first = [&](const Term& matrix) {
    return (output_axis == 0 ? matrix : transposed_constant(node, matrix, {1, 0})).layer();
  };
  blocks.scales = real_values(outputs_first(scales).view());
  const int shift = stored.type() == DataType::uint8 ? 1 << (blocks.bits - 1) : 0;
  const auto reader = [&](const Term& matrix, Index length) {
    const Layer held = matrix ? outputs_first(matrix) : Layer{};
    return [=, bytes = held.data](Index output, Index at) {
      return (bytes ? static_cast<const std::uint8_t*>(bytes.get())[output * length + at] : 0) - shift;
    };
  };
  return block_weights(node, shape, std::move(blocks), reader(stored, shape[1]),
                       reader(zero_points, row_blocks));
}

/// ONNX Runtime's product with packed weights [N, blocks, bytes of a block]. At its accuracy level 4 the
/// input may be quantised to 8 bits.
inline Terms convert_mat_mul_n_bits(const Node& node) {
  const int bits = node.integer("bits", 4);
  const Index block_size = node.integer("block_size");
  const Shape shape = within_limits({node.integer("N"), node.integer("K")});
  require<Unsupported>(bits == 2 || bits == 4 || bits == 8, "bits is ", bits, ", expected 2, 4 or 8");
  require(shape.size() > 0 && block_size > 0 && block_size % 8 == 0, "N and K are ", shape,
          " and block_size is ", block_size, ", expected sizes above 0 and a multiple of 8");
  require<Unsupported>(!node.has(4), "it has g_idx, expected blocks of neighbours");
  const Index row_blocks = divide_up(shape[1], block_size);
  const auto packed = [&](int slot, Index row_numbers) {
    const Term found = node[slot];
    const Index row_bytes = divide_up<Index>(row_numbers * bits, 8);
    require<Unsupported>(found.is_constant() && found.type() == DataType::uint8, "input ", slot, " is ",
                         found.info(), ", expected a constant of packed bytes");
    require(found.shape().size() == shape[0] * row_bytes, "input ", slot, " has the shape ", found.shape(),
            ", expected ", shape[0], " rows of ", row_bytes, " bytes");
    return [=, bytes = found.layer().data](Index output, Index at) {
      return packed_number(static_cast<const std::byte*>(bytes.get()) + output * row_bytes, at, bits) -
             (1 << (bits - 1));
    };
  };
  require<Unsupported>(node[2].is_constant() && is_float(node[2].type()), "the scales are ", node[2].info(),
                       ", expected constant floats");
  const BlockScales blocks{std::max(bits, 4), block_size, real_values(node[2].layer().view())};
  const auto weight_at = packed(1, row_blocks * block_size);
  const auto zero_point_at = node.has(3) ? std::optional(packed(3, row_blocks)) : std::nullopt;
  const Term weights = block_weights(node, shape, blocks, weight_at, [&](Index output, Index block) {
    return zero_point_at ? (*zero_point_at)(output, block) : 0;
  });
  const FullyConnectedParams product{.keep_dims = true};
  const bool quantizes = node.integer("accuracy_level", 0) == 4 && node[0].type() == DataType::float32;
  return node[0].apply(quantizes ? Operation(DynamicFullyConnectedParams{product}) : product,
                       {weights, node.optional(5)});
}

}  // namespace weft::inline v1::detail::onnx

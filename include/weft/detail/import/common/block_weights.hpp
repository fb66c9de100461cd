#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "weft/detail/import/common/graph_builder.hpp"

namespace weft::inline v1::detail {

/// One of the unsigned numbers of 2, 4 or 8 bits that are packed into bytes, from the lowest bits up.
inline int packed_number(const std::byte* bytes, Index index, int bits) {
  return std::to_integer<int>(bytes[index * bits / 8] >> index * bits % 8) & ((1 << bits) - 1);
}

/// Gives each number of 4 bits a byte of its own.
inline void widen_nibbles(const std::byte* nibbles, const AnyView& bytes) {
  const int sign = bytes.type() == DataType::int8 ? 8 : 0;
  std::byte* const target = data_as(bytes);
  for (Index index = 0, count = bytes.shape().size(); index < count; ++index)
    target[index] = static_cast<std::byte>((packed_number(nibbles, index, 4) ^ sign) - sign);
}

/// Adds the constant that is some stored integers with these scales.
inline Value add_block_weights(GraphBuilder& builder, const AnyConstView& stored,
                               const std::shared_ptr<const void>& owner, BlockScales blocks,
                               std::string name) {
  builder.budget().charge(blocks.scales.size() * sizeof(float));
  if (std::cmp_equal(std::count(blocks.zero_points.begin(), blocks.zero_points.end(), 0),
                     blocks.scales.size()))
    blocks.zero_points.clear();
  const TensorInfo info{stored.type(), stored.shape(), Quantization::in_blocks(std::move(blocks))};
  return builder.graph().constant({stored.data(), info}, owner, std::move(name));
}

}  // namespace weft::inline v1::detail

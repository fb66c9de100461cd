#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "weft/core/data_type.hpp"
#include "weft/core/quantization.hpp"
#include "weft/core/shape.hpp"
#include "weft/detail/core/addressable.hpp"

namespace weft::inline v1 {

/// All that describes a tensor but its memory.
struct TensorInfo {
  DataType type = DataType::none;
  Shape shape{};
  Quantization quantization{};

  /// False for an optional tensor that was left out.
  bool present() const { return type != DataType::none; }
  std::size_t bytes() const {
    return detail::addressable(static_cast<std::uint64_t>(shape.size()) * size_of(type));
  }
  bool operator==(const TensorInfo&) const = default;
};

/// For example `int8[1, 7, 7, 32]`.
inline std::string to_string(const TensorInfo& info) { return detail::text(info.type, info.shape); }

namespace detail {

using Infos = std::span<const TensorInfo>;

/// Positive and finite, tested on the bits so that it holds under -ffast-math.
inline bool is_valid_scale(float scale) {
  const auto bits = std::bit_cast<std::uint32_t>(scale);
  return bits > 0 && bits < 0x7f800000;
}

inline bool is_finite(float value) { return (std::bit_cast<std::uint32_t>(value) & 0x7fffffff) < 0x7f800000; }

WEFT_COLD inline void check_blocks(const TensorInfo& info, std::string_view owner, std::string_view role) {
  const Quantization& quantization = info.quantization;
  const auto& [bits, block_size, scales, zero_points] = *quantization.blocks;
  require(info.type == DataType::int8 && info.shape.rank() > 0 && (bits == 4 || bits == 8) && block_size > 0,
          owner, ": ", role, " is ", info, " with ", quantization,
          ", expected rows of int8, 4 or 8 bits, and a size above 0");
  require(quantization.scale == 0 && quantization.zero_point == 0 && !quantization.is_per_channel(), owner,
          ": ", role, " has scales for its blocks and others too, expected one kind");
  const Index row_blocks = info.shape.back() == 0 ? 0 : (info.shape.back() - 1) / block_size + 1;
  const Index count = info.shape.size(0, info.shape.rank() - 1) * row_blocks;
  require(std::ssize(scales) == count && (zero_points.empty() || std::ssize(zero_points) == count), owner,
          ": ", role, " has ", scales.size(), " scales and ", zero_points.size(), " zero points, expected ",
          count, " for its blocks");
}

/// Fails unless the size is within the limits and the quantisation suits the type and shape. `owner` and
/// `role` name the tensor in the message.
inline void check_info(const TensorInfo& info, std::string_view owner, std::string_view role) {
  within_limits(info.shape);
  const Quantization& quantization = info.quantization;
  if (quantization == Quantization{}) return;
  if (quantization.has_blocks()) return check_blocks(info, owner, role);
  require(!is_float(info.type) && info.type != DataType::boolean, owner, ": ", role, " is ", info.type,
          " with a scale or zero point, expected those only on integers");
  const IntegerRange range = integer_range(info.type);
  require(quantization.zero_point >= range.min && quantization.zero_point <= range.max, owner, ": ", role,
          " has the zero point ", quantization.zero_point, ", expected one that fits ", info.type);
  std::span<const float> scales(&quantization.scale, 1);
  if (quantization.is_per_channel()) {
    scales = *quantization.channel_scales;
    const int axis = quantization.channel_axis;
    require(axis >= 0 && axis < info.shape.rank() && info.shape[axis] == std::ssize(scales), owner, ": ",
            role, " has ", quantization, ", expected one for each index of an axis of ", info.shape);
  }
  for (const float scale : scales) {
    require(is_valid_scale(scale), owner, ": ", role, " has the scale ", scale,
            ", expected a positive finite one");
  }
}

}  // namespace detail
}  // namespace weft::inline v1

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "weft/detail/core/text.hpp"

namespace weft::inline v1 {

/// The scales of weights in which each block of neighbours along the last axis has its own. A row's last
/// block may be short. The tensor is int8, with one weight in each element, and kernels pack it. See
/// `quantize_weights`.
struct BlockScales {
  /// 4, for stored values from -8 to 7, or 8.
  int bits = 4;
  std::int64_t block_size = 32;
  /// One for each block, row by row. They may have either sign.
  std::vector<float> scales{};
  /// As many, or none if they are all 0.
  std::vector<std::int8_t> zero_points{};

  bool operator==(const BlockScales&) const = default;
};

/// What a tensor's integers stand for: `real = scale * (stored - zero_point)`. Write
/// `{.scale = 0.5F, .zero_point = 3}`, or `Quantization::per_channel(scales, axis)` for weights.
/// The default is no quantisation: floats, or plain integers.
struct Quantization {
  float scale = 0;
  std::int32_t zero_point = 0;
  /// When set, one scale for each index along `channel_axis`, in place of `scale`.
  std::shared_ptr<const std::vector<float>> channel_scales{};
  int channel_axis = 0;
  /// When set, it stands in place of all the above. Only the weights of a fully connected layer may have it.
  std::shared_ptr<const BlockScales> blocks{};

  static Quantization per_channel(std::vector<float> scales, int axis) {
    return {.channel_scales = std::make_shared<const std::vector<float>>(std::move(scales)),
            .channel_axis = axis};
  }

  static Quantization in_blocks(BlockScales scales) {
    return {.blocks = std::make_shared<const BlockScales>(std::move(scales))};
  }

  bool is_quantized() const { return scale != 0 || is_per_channel() || has_blocks(); }
  bool has_blocks() const { return blocks != nullptr; }
  bool is_per_channel() const { return channel_scales != nullptr; }

  /// The scale of a channel. Plain integers have the scale 1.
  float scale_at(std::int64_t channel = 0) const {
    if (is_per_channel()) return (*channel_scales)[static_cast<std::size_t>(channel)];
    return scale != 0 ? scale : 1;
  }

  bool operator==(const Quantization& other) const {
    if (scale != other.scale || zero_point != other.zero_point) return false;
    if (blocks != other.blocks && !(has_blocks() && other.has_blocks() && *blocks == *other.blocks))
      return false;
    if (!is_per_channel() || !other.is_per_channel()) return is_per_channel() == other.is_per_channel();
    return channel_axis == other.channel_axis &&
           (channel_scales == other.channel_scales || *channel_scales == *other.channel_scales);
  }
};

inline std::string to_string(const Quantization& quantization) {
  if (!quantization.is_quantized()) return "no quantisation";
  if (quantization.has_blocks())
    return detail::text(quantization.blocks->bits, " bits in blocks of ", quantization.blocks->block_size);
  if (quantization.is_per_channel()) {
    return detail::text(quantization.channel_scales->size(), " scales along axis ",
                        quantization.channel_axis);
  }
  return detail::text("scale ", quantization.scale, " and zero point ", quantization.zero_point);
}

}  // namespace weft::inline v1

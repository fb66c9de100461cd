#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "weft/detail/core/text.hpp"

namespace weft::inline v1 {

/// What a tensor's integers stand for: `real = scale * (stored - zero_point)`. Write
/// `{.scale = 0.5F, .zero_point = 3}`, or `Quantization::per_channel(scales, axis)` for weights.
/// The default is no quantisation: floats, or plain integers.
struct Quantization {
  float scale = 0;
  std::int32_t zero_point = 0;
  /// When set, one scale for each index along `channel_axis`, in place of `scale`.
  std::shared_ptr<const std::vector<float>> channel_scales{};
  int channel_axis = 0;

  static Quantization per_channel(std::vector<float> scales, int axis) {
    return {.channel_scales = std::make_shared<const std::vector<float>>(std::move(scales)),
            .channel_axis = axis};
  }

  bool is_quantized() const { return scale != 0 || is_per_channel(); }
  bool is_per_channel() const { return channel_scales != nullptr; }

  /// The scale of a channel. Plain integers have the scale 1.
  float scale_at(std::int64_t channel = 0) const {
    if (is_per_channel()) return (*channel_scales)[static_cast<std::size_t>(channel)];
    return scale != 0 ? scale : 1;
  }

  bool operator==(const Quantization& other) const {
    if (scale != other.scale || zero_point != other.zero_point) return false;
    if (!is_per_channel() || !other.is_per_channel()) return is_per_channel() == other.is_per_channel();
    return channel_axis == other.channel_axis &&
           (channel_scales == other.channel_scales || *channel_scales == *other.channel_scales);
  }
};

inline std::string to_string(const Quantization& quantization) {
  if (!quantization.is_quantized()) return "no quantisation";
  if (quantization.is_per_channel()) {
    return detail::text(quantization.channel_scales->size(), " scales along axis ",
                        quantization.channel_axis);
  }
  return detail::text("scale ", quantization.scale, " and zero point ", quantization.zero_point);
}

}  // namespace weft::inline v1

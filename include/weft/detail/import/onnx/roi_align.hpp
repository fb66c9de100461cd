#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "weft/detail/import/onnx/node.hpp"
#include "weft/graph/custom.hpp"

namespace weft::inline v1::detail::onnx {

/// RoiAlign from [N, H, W, C] to [regions, rows, columns, C]. The number of samples in a bin depends on its
/// region, which no layer of tensors can express, so this is a loop on the host.
struct RegionPooling {
  std::array<int, 2> bins;
  /// Along each axis of a bin. With 0, there is about one for each pixel.
  int samples;
  float scale;
  bool is_centred;
  bool takes_largest;

  Shape output_shape(Infos inputs) const {
    const Checker require{"RoiAlign"};
    require.rank(inputs[0], "the input", 4);
    require.shape(inputs[1], "the region tensor", {inputs[2].shape.size(), 4});
    require(inputs[0].shape.size(1, 3) > 0 && bins[0] > 0 && bins[1] > 0,
            "the input or the output has no pixel");
    return {inputs[2].shape.size(), bins[0], bins[1], inputs[0].shape.back()};
  }

  void operator()(std::span<const AnyConstView> inputs, const AnyView& output) const {
    const Shape& shape = inputs[0].shape();
    float* result = data_as<float>(output);
    for (Index region = 0; region < output.shape()[0]; ++region) {
      const Index image = data_as<Index>(inputs[2])[region];
      check_index("RoiAlign", image, shape[0]);
      const float* const corners = data_as<float>(inputs[1]) + 4 * region;
      const auto rows = taps_along(corners[1], corners[3], bins[0], shape[1]);
      const auto columns = taps_along(corners[0], corners[2], bins[1], shape[2]);
      for (const std::vector<Tap>& row : rows) {
        for (const std::vector<Tap>& column : columns) {
          pool(data_as<float>(inputs[0]) + image * shape.size(1, 4), shape, row, column, result);
          result += shape.back();
        }
      }
    }
  }

 private:
  /// Each sample has two.
  struct Tap {
    Index at;
    float weight;
  };

  /// The taps of each bin.
  std::vector<std::vector<Tap>> taps_along(float first, float last, int count, Index length) const {
    constexpr float most_samples = 4096;
    const float start = first * scale - (is_centred ? 0.5F : 0);
    const float reach = (last - first) * scale;
    const float bin = (is_centred ? reach : std::max(reach, 1.F)) / static_cast<float>(count);
    const float steps = samples > 0 ? static_cast<float>(samples) : std::max(std::ceil(bin), 0.F);
    require(steps <= most_samples, "RoiAlign: a bin has ", steps, " samples along an axis, expected at most ",
            most_samples);
    std::vector<std::vector<Tap>> taps(count);
    for (int index = 0; index < count; ++index) {
      for (int step = 0; step < static_cast<int>(steps); ++step) {
        const float at =
            start + (static_cast<float>(index) + (static_cast<float>(step) + 0.5F) / steps) * bin;
        const bool is_inside = at >= -1 && at <= static_cast<float>(length);
        const float held = is_inside ? std::clamp(at, 0.F, static_cast<float>(length - 1)) : 0;
        const Index low = std::min(static_cast<Index>(held), length - 1);
        const float part = held - static_cast<float>(low);
        taps[index].insert(taps[index].end(),
                           {{low, is_inside ? 1 - part : 0}, {std::min(low + 1, length - 1), part}});
      }
    }
    return taps;
  }

  void pool(const float* image, const Shape& shape, const std::vector<Tap>& rows,
            const std::vector<Tap>& columns, float* result) const {
    const Index channels = shape.back();
    const std::size_t count = rows.size() / 2 * (columns.size() / 2);
    std::fill_n(result, channels, takes_largest && count > 0 ? Clamp{}.min : 0);
    for (const Tap& row : rows) {
      for (const Tap& column : columns) {
        const float* const pixel = image + (row.at * shape[2] + column.at) * channels;
        const float weight = row.weight * column.weight / static_cast<float>(takes_largest ? 1 : count);
        for (Index channel = 0; channel < channels; ++channel)
          result[channel] = takes_largest ? std::max(result[channel], weight * pixel[channel])
                                          : result[channel] + weight * pixel[channel];
      }
    }
  }
};

inline Terms convert_roi_align(const Node& node) {
  const RegionPooling pooling{
      .bins = {node.integer("output_height", 1), node.integer("output_width", 1)},
      .samples = node.integer("sampling_ratio", 0),
      .scale = node.real("spatial_scale", 1),
      .is_centred = node.opset() >= 16 &&
                    node.choice("coordinate_transformation_mode", {"half_pixel", "output_half_pixel"}) == 0,
      .takes_largest = node.choice("mode", {"avg", "max"}) == 1};
  const CustomParams params{"RoiAlign", pooling,
                            [pooling](Infos inputs) { return pooling.output_shape(inputs); }};
  return channels_last(cast(node[0], DataType::float32), [&](const Term& x) {
    return x.apply(params, {cast(node[1], DataType::float32), cast(node[2], DataType::int64)});
  });
}

inline constexpr auto roi_align_converters = std::to_array<Converter>({
    {"RoiAlign", convert_roi_align,
     "coordinate_transformation_mode mode output_height output_width sampling_ratio spatial_scale",
     Domain::wide},
});

}  // namespace weft::inline v1::detail::onnx

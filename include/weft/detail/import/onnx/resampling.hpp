#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "weft/core/tensor.hpp"
#include "weft/detail/import/onnx/movement.hpp"
#include "weft/graph/sizes.hpp"

namespace weft::inline v1::detail::onnx {

/// The arithmetic of Resize: where each output lies in the input, and which inputs it blends. The sizes that
/// it reads are the region of interest, the scales and the output's extents, each empty if it is left out.
struct Resampling {
  enum class Mode : std::uint8_t { nearest, linear, cubic };
  enum class Coordinates : std::uint8_t {
    half_pixel,
    half_pixel_symmetric,
    pytorch_half_pixel,
    align_corners,
    asymmetric,
    tf_half_pixel_for_nn,
    tf_crop_and_resize
  };
  /// `towards_coarse` is that of opset 10 and before: down when enlarging, and up when shrinking.
  enum class Rounding : std::uint8_t { round_prefer_floor, round_prefer_ceil, floor, ceil, towards_coarse };
  enum class Aspect : std::uint8_t { stretch, not_larger, not_smaller };

  Mode mode = Mode::nearest;
  Coordinates coordinates = Coordinates::asymmetric;
  Rounding rounding = Rounding::towards_coarse;
  Aspect aspect = Aspect::stretch;
  bool antialias = false;
  bool excludes_outside = false;
  double cubic_slope = -0.75;
  /// Those that the sizes have entries for.
  std::vector<int> axes{};

  struct Axis {
    Index input = 0;
    Index output = 0;
    double scale = 1;
    /// The region of interest, as fractions of the input.
    double start = 0;
    double end = 1;

    bool is_unchanged() const { return input == output && scale == 1 && start == 0 && end == 1; }
  };

  std::vector<Axis> resolve(const Shape& input, const Sizes& sizes) const {
    std::vector<Axis> all;
    for (const Index extent : input) all.push_back({extent, extent});
    const std::vector<float> scales = real_values(sizes.values[1]);
    const bool is_scaled = sizes.values[2].size() == 0;
    require(scales.size() == (is_scaled ? axes.size() : 0), "the scales are ", scales, ", expected ",
            axes.size(), " of them or of the sizes");
    const std::vector<int> extents = sizes.integers(2, is_scaled ? 0 : axes.size());
    for (std::size_t entry = 0; entry < axes.size(); ++entry) {
      Axis& axis = all[axes[entry]];
      if (is_scaled) {
        require(is_valid_scale(scales[entry]), "the scales are ", scales, ", expected positive ones");
        axis.scale = scales[entry];
        axis.output = whole(scales[entry] * static_cast<float>(axis.input));
      } else {
        require(extents[entry] >= 0, "the sizes are ", extents, ", expected none below 0");
        axis.output = extents[entry];
        if (axis.input > 0) axis.scale = static_cast<double>(axis.output) / static_cast<double>(axis.input);
      }
      require(axis.input > 0 || axis.output == 0, "the input has the shape ", input,
              ", expected something to resize");
    }
    if (!is_scaled && aspect != Aspect::stretch) keep_aspect(all);
    if (coordinates == Coordinates::tf_crop_and_resize) crop(all, real_values(sizes.values[0]));
    return all;
  }

  /// It is rounded to a float, so that a position which should be whole is not taken for one just below.
  double position(const Axis& axis, Index output) const {
    return static_cast<float>(exact_position(axis, static_cast<double>(output)));
  }

  Index nearest(const Axis& axis, Index output) const {
    const double at = std::clamp(position(axis, output), 0.0, static_cast<double>(axis.input - 1));
    switch (rounding) {
      case Rounding::round_prefer_floor: return whole(std::ceil(at - 0.5));
      case Rounding::round_prefer_ceil: return whole(at + 0.5);
      case Rounding::floor: return whole(at);
      case Rounding::ceil: return whole(std::ceil(at));
      default: return whole(axis.scale < 1 ? std::ceil(at) : at);
    }
  }

  /// The inputs that each output blends, and their weights: two tables [outputs, taps].
  std::pair<Tensor<Index>, Tensor<float>> blends(const Axis& axis) const {
    const double squeeze = antialias && axis.output > 0 ? std::min(axis.scale, 1.0) : 1;
    const Index reach = whole(std::ceil((mode == Mode::cubic ? 2 : 1) / squeeze));
    const Shape shape{axis.output, axis.is_unchanged() ? 1 : 2 * reach};
    std::pair tables{Tensor<Index>(table_shape(shape)), Tensor<float>(shape)};
    for (Index output = 0; output < axis.output; ++output) {
      const double at = std::clamp(position(axis, output), -1.0, static_cast<double>(axis.input));
      const Index first = axis.is_unchanged() ? output : static_cast<Index>(std::ceil(at)) - reach;
      double sum = 0;
      for (Index tap = 0; tap < shape[1]; ++tap) {
        const Index source = tables.first(output, tap) = std::clamp<Index>(first + tap, 0, axis.input - 1);
        const double distance = std::abs(static_cast<double>(first + tap) - at) * squeeze;
        sum += tables.second(output, tap) =
            excludes_outside && source != first + tap ? 0 : static_cast<float>(weight(distance));
      }
      for (Index tap = 0; tap < shape[1] && sum != 0; ++tap)
        tables.second(output, tap) /= static_cast<float>(sum);
    }
    return tables;
  }

 private:
  static Index whole(double length) {
    require<ResourceError>(length <= static_cast<double>(limits().tensor_elements), "a length of ", length,
                           " is past the limit of ", limits().tensor_elements);
    return static_cast<Index>(length);
  }

  void keep_aspect(std::vector<Axis>& all) const {
    double common = aspect == Aspect::not_larger ? std::numeric_limits<double>::max() : 0;
    for (const int axis : axes)
      common = aspect == Aspect::not_larger ? std::min(common, all[axis].scale)
                                            : std::max(common, all[axis].scale);
    for (const int axis : axes) {
      all[axis].scale = common;
      all[axis].output = whole(std::round(common * static_cast<double>(all[axis].input)));
    }
  }

  void crop(std::vector<Axis>& all, const std::vector<float>& region) const {
    const bool is_finite =
        std::all_of(region.begin(), region.end(), [](float bound) { return std::isfinite(bound); });
    require(region.size() == 2 * axes.size() && is_finite, "the region of interest is ", region,
            ", expected ", 2 * axes.size(), " numbers");
    for (std::size_t entry = 0; entry < axes.size(); ++entry) {
      all[axes[entry]].start = region[entry];
      all[axes[entry]].end = region[axes.size() + entry];
    }
  }

  double exact_position(const Axis& axis, double output) const {
    const auto inputs = static_cast<double>(axis.input);
    const auto outputs = static_cast<double>(axis.output);
    const double centred = (output + 0.5) / axis.scale - 0.5;
    const double fraction = axis.output > 1 ? output / (outputs - 1) : 0;
    switch (coordinates) {
      case Coordinates::half_pixel: return centred;
      case Coordinates::half_pixel_symmetric: return centred + (inputs - outputs / axis.scale) / 2;
      case Coordinates::pytorch_half_pixel: return axis.output > 1 ? centred : 0;
      case Coordinates::align_corners: return fraction * (inputs - 1);
      case Coordinates::asymmetric: return output / axis.scale;
      case Coordinates::tf_half_pixel_for_nn: return centred + 0.5;
      default:
        return (axis.start + (axis.end - axis.start) * (axis.output > 1 ? fraction : 0.5)) * (inputs - 1);
    }
  }

  double weight(double distance) const {
    if (mode == Mode::linear) return std::max(1 - distance, 0.0);
    if (distance <= 1) return ((cubic_slope + 2) * distance - (cubic_slope + 3)) * distance * distance + 1;
    return distance < 2 ? (((distance - 5) * distance + 8) * distance - 4) * cubic_slope : 0;
  }
};

}  // namespace weft::inline v1::detail::onnx

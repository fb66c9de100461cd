#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "weft/detail/families/reduce/fold.hpp"
#include "weft/detail/families/window/volume.hpp"
#include "weft/detail/operator/functor.hpp"

namespace weft::inline v1 {

enum class ResizeKind : std::uint8_t { nearest, bilinear };

struct ResizeParams {
  ResizeKind kind = ResizeKind::nearest;
  /// The output's [height, width].
  std::array<int, 2> size{1, 1};
  /// Whether the corner pixels of the input and the output coincide. Excludes `half_pixel_centers`.
  bool align_corners = false;
  /// Whether a pixel lies at the centre of its square, and not at its top left corner.
  bool half_pixel_centers = false;
  Layout layout = Layout::nhwc;
};

namespace detail {

/// The two input positions that an output position blends, and the weight of the second.
struct ResizeTap {
  Index first = 0;
  Index second = 0;
  float weight = 0;
};

/// Maps the output's rows, or columns, to the input's.
struct ResizeAxis {
  /// 8-bit data is blended exactly, with weights that are rounded to multiples of one over this.
  static constexpr int whole_weight = 1 << 11;

  Index last = 0;
  float step = 0;
  float center = 0;
  bool aligned = false;

  ResizeAxis() = default;

  ResizeAxis(const ResizeParams& params, Index input, Index output)
      : last(input - 1), center(params.half_pixel_centers ? 0.5F : 0), aligned(params.align_corners) {
    const Index corner = aligned && output > 1 ? 1 : 0;
    step = static_cast<float>(input - corner) / static_cast<float>(output - corner);
  }

  Index nearest(Index output) const {
    const float position = (static_cast<float>(output) + center) * step;
    return std::min(static_cast<Index>(aligned ? std::round(position) : position), last);
  }

  /// The multiply-add is fused on every backend, so that no compiler's choice changes a weight.
  ResizeTap blend(Index output) const {
    const float unbounded = std::fma(static_cast<float>(output) + center, step, -center);
    const float position = std::clamp(unbounded, 0.0F, static_cast<float>(last));
    const Index first = std::min(static_cast<Index>(position), last);
    return {first, std::min(first + 1, last), position - static_cast<float>(first)};
  }

  static int integer_weight(float weight) { return static_cast<int>(std::lrint(weight * whole_weight)); }
};

/// The float that takes a blend of stored values, less their zero point, to steps of the output's scale.
inline float resize_multiplier(ResizeKind kind, const TensorInfo& input, const TensorInfo& output) {
  const double unit = input.quantization.scale_at();
  if (kind == ResizeKind::nearest || !is_8bit(input.type)) return multiplier(unit, output);
  constexpr float largest = 2;  // keeps the steps within an int32; only scales 2^23 apart reach it
  return std::min(multiplier(unit / (ResizeAxis::whole_weight * ResizeAxis::whole_weight), output), largest);
}

template <>
struct Definition<ResizeParams> : Defaults<"Resize"> {
  using Types = RealTypes;

  static void check_setup(const ResizeParams& params, DataType /*type*/, Infos /*weights*/) {
    for (const int extent : params.size)
      require(extent >= 0, "size is ", params.size, ", expected at least 0");
    require(!params.align_corners || !params.half_pixel_centers,
            "align_corners and half_pixel_centers are both set, expected at most one");
  }

  static MovedOutputs move_axes(ResizeParams& params, const AxisMap& map) {
    return move_layout(params.layout, map);
  }

  static Shape output_shape(const ResizeParams& params, const Operands& operands) {
    require.rank(operands.inputs[0], "the input", 4);
    const Volume input = Volume::of(operands.inputs[0].shape, params.layout);
    const Shape output =
        Volume{input.batch, {1, params.size[0], params.size[1]}, input.channels}.shape(4, params.layout);
    require(input.pixels() > 0 || output.size() == 0, "the input has the shape ", operands.inputs[0].shape,
            ", expected at least one pixel");
    return output;
  }

  static void reference(const ResizeParams& params, const ReferenceCall& call) {
    const Volume input = Volume::of(call.inputs[0].shape(), params.layout);
    const Volume output = Volume::of(call.outputs[0].shape(), params.layout);
    const ResizeAxis rows(params, input.height(), output.height());
    const ResizeAxis columns(params, input.width(), output.width());
    const std::vector<double> values = centered_values<double>(call.inputs[0]);
    const float scale = resize_multiplier(params.kind, call.inputs[0].info(), call.outputs[0].info());
    const auto mix = [&](const ResizeTap& tap, const auto& at) {
      const bool exact = is_8bit(call.inputs[0].type());
      const double weight = exact ? ResizeAxis::integer_weight(tap.weight) : double{tap.weight};
      return at(tap.first) * ((exact ? ResizeAxis::whole_weight : 1) - weight) + at(tap.second) * weight;
    };
    for (Index plane = 0; plane < output.batch * output.channels; ++plane) {
      const Index image = plane / output.channels;
      const Index channel = plane % output.channels;
      const auto at = [&](Index row, Index column) {
        return values[input.offset(params.layout, image, input.pixel({0, row, column}), channel)];
      };
      for (Index pixel = 0; pixel < output.pixels(); ++pixel) {
        const Index y = pixel / output.width();
        const Index x = pixel % output.width();
        const auto along_row = [&](Index row) {
          return mix(columns.blend(x), [&](Index column) { return at(row, column); });
        };
        const double value = params.kind == ResizeKind::bilinear ? mix(rows.blend(y), along_row)
                                                                 : at(rows.nearest(y), columns.nearest(x));
        store_steps(call.outputs[0], output.offset(params.layout, image, pixel, channel),
                    static_cast<float>(value) * scale);
      }
    }
  }
};

}  // namespace detail

/// Resamples [N, H, W, C] to [N, size[0], size[1], C]. The input and the output may differ in quantisation.
template <detail::TypeOf<ResizeParams> T, class Context = Cpu>
using Resize = detail::UnaryFunctor<ResizeParams, T, Context>;

}  // namespace weft::inline v1

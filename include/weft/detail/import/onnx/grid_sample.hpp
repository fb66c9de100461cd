#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "weft/detail/import/onnx/node.hpp"

namespace weft::inline v1::detail::onnx {

/// GridSample, as a weighted sum of the pixels that each corner of a sample's cell gathers.
class GridSampler {
 public:
  explicit GridSampler(const Node& node)
      : mode_(node.opset() < 20 ? node.choice<Mode>("mode", {"bilinear", "nearest", "bicubic"})
                                : node.choice<Mode>("mode", {"linear", "nearest", "cubic"})),
        border_(node.choice<Border>("padding_mode", {"zeros", "border", "reflection"})),
        aligns_corners_(node.flag("align_corners")) {}

  Term sample(const Term& x, const Term& grid) const {
    require_rank(x, 3, 5);
    require_rank(grid, x.rank(), x.rank());
    std::vector<Tap> corners;
    for (int axis = 2; axis < x.rank(); ++axis) {
      // The grid has the innermost axis first.
      const Term length = extent(x, axis);
      const std::vector<Tap> taps =
          taps_along(pick(grid, -1, x.rank() - 1 - axis), cast(length, DataType::float32));
      std::vector<Tap> longer = corners.empty() ? taps : std::vector<Tap>{};
      for (const Tap& corner : corners) {
        for (const Tap& tap : taps)
          longer.push_back(
              {corner.index * cast(length, DataType::int32) + tap.index, corner.weight * tap.weight});
      }
      corners = std::move(longer);
    }
    return channels_last(x, [&](const Term& image) {
      const Term pixels = merge_axes(cast(image, DataType::float32), 1, x.rank() - 1);
      Term sum;
      for (const Tap& corner : corners) {
        const Term share = pixels.apply(GatherParams{.axis = 1, .batch_dims = 1}, corner.index) *
                           unsqueeze(corner.weight, std::vector{-1});
        sum = sum ? sum + share : share;
      }
      return cast(sum, x.type());
    });
  }

 private:
  enum class Mode : std::uint8_t { linear, nearest, cubic };
  enum class Border : std::uint8_t { zeros, repeat, reflect };

  struct Tap {
    Term index;
    Term weight;
  };

  Term reflected(const Term& at, const Term& length) const {
    const double low = aligns_corners_ ? 0 : -0.5;
    const Term width = maximum(length - (aligns_corners_ ? 1 : 0), 1);
    return width - absolute((at - low).apply(RemainderParams{}, 2 * width) - width) + low;
  }

  Tap tap_at(Term at, Term weight, const Term& length) const {
    if (border_ == Border::reflect) at = reflected(at, length);
    if (border_ == Border::zeros) weight = select(both(at >= 0, at < length), weight, 0);
    return {cast(clamp(at, 0, length - 1), DataType::int32), weight};
  }

  std::vector<Tap> taps_along(const Term& place, const Term& length) const {
    const Term at = aligns_corners_ ? (place + 1) / 2 * (length - 1) : ((place + 1) * length - 1) / 2;
    if (mode_ == Mode::nearest)
      return {tap_at(at.apply(RoundParams{}), filled(shape_list(at), 1, DataType::float32), length)};
    const Term whole = at.apply(FloorParams{});
    const Term part = at - whole;
    if (mode_ == Mode::linear) return {tap_at(whole, 1 - part, length), tap_at(whole + 1, part, length)};
    constexpr double slope = -0.75;
    const auto inner = [](const Term& distance) {
      return ((slope + 2) * distance - (slope + 3)) * distance * distance + 1;
    };
    const auto outer = [](const Term& distance) {
      return (((distance - 5) * distance + 8) * distance - 4) * slope;
    };
    return {tap_at(whole - 1, outer(part + 1), length), tap_at(whole, inner(part), length),
            tap_at(whole + 1, inner(1 - part), length), tap_at(whole + 2, outer(2 - part), length)};
  }

  Mode mode_;
  Border border_;
  bool aligns_corners_;
};

inline Terms convert_grid_sample(const Node& node) { return GridSampler(node).sample(node[0], node[1]); }

inline constexpr auto grid_sample_converters = std::to_array<Converter>(
    {{"GridSample", convert_grid_sample, "align_corners mode padding_mode", Domain::wide}});

}  // namespace weft::inline v1::detail::onnx

#pragma once

// Places in a picture, and maps between two pictures. The unit is the pixel, x runs to the right and y down.
// A picture covers [0, width] x [0, height], so the centre of its first pixel is (0.5, 0.5).

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "weft/core/tensor_info.hpp"

namespace weft::inline v1 {

struct ImagePoint {
  float x = 0;
  float y = 0;
};

/// A rectangle whose sides lie along the axes.
struct ImageBox {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
};

/// A rectangle that may be turned about its centre.
struct ImageRegion {
  ImagePoint center{};
  float width = 0;
  float height = 0;
  /// In radians, clockwise as the picture is seen.
  float angle = 0;

  static ImageRegion of(const ImageBox& box) {
    return {
        {(box.left + box.right) / 2, (box.top + box.bottom) / 2}, box.right - box.left, box.bottom - box.top};
  }
};

/// What becomes of a region whose proportions are not those of the tensor.
enum class ImageFit : std::uint8_t {
  stretch,    ///< It is distorted.
  crop,       ///< It fills the tensor, and loses two edges.
  letterbox,  ///< It is shown whole, with some of what surrounds it.
};

/// Takes (x, y) to (xx x + xy y + x0, yx x + yy y + y0).
struct AffineMap {
  float xx = 1;
  float xy = 0;
  float x0 = 0;
  float yx = 0;
  float yy = 1;
  float y0 = 0;

  /// The map that sets a region upright in the middle of a picture whose [height, width] is `size`.
  static AffineMap fit(const ImageRegion& region, std::array<int, 2> size, ImageFit how) {
    detail::require(detail::is_valid_scale(region.width) && detail::is_valid_scale(region.height),
                    "AffineMap: the region is ", region.width, " by ", region.height,
                    ", expected a positive finite size");
    const auto height = static_cast<float>(size[0]);
    const auto width = static_cast<float>(size[1]);
    float across = width / region.width;
    float down = height / region.height;
    if (how == ImageFit::crop) across = down = std::max(across, down);
    if (how == ImageFit::letterbox) across = down = std::min(across, down);
    const float cosine = std::cos(region.angle);
    const float sine = std::sin(region.angle);
    const AffineMap centered{.x0 = -region.center.x, .y0 = -region.center.y};
    return centered.then(
        {across * cosine, across * sine, width / 2, -down * sine, down * cosine, height / 2});
  }

  ImagePoint operator()(const ImagePoint& point) const {
    return {xx * point.x + xy * point.y + x0, yx * point.x + yy * point.y + y0};
  }

  /// The smallest box that holds the four corners of this one, once they are mapped.
  ImageBox bounds(const ImageBox& box) const {
    const ImageRegion region = ImageRegion::of(box);
    const ImagePoint center = (*this)(region.center);
    const float across = (std::abs(xx * region.width) + std::abs(xy * region.height)) / 2;
    const float down = (std::abs(yx * region.width) + std::abs(yy * region.height)) / 2;
    return {center.x - across, center.y - down, center.x + across, center.y + down};
  }

  /// This map, and after it another.
  AffineMap then(const AffineMap& next) const {
    const ImagePoint origin = next({x0, y0});
    return {next.xx * xx + next.xy * yx, next.xx * xy + next.xy * yy, origin.x,
            next.yx * xx + next.yy * yx, next.yx * xy + next.yy * yy, origin.y};
  }

  /// Fails for a map that flattens the picture, or is not finite.
  AffineMap inverse() const {
    const double determinant = double{xx} * yy - double{xy} * yx;
    detail::require(detail::is_valid_scale(static_cast<float>(std::abs(determinant))),
                    "AffineMap: ", coefficients(), " has no inverse");
    const auto divided = [&](double value) { return static_cast<float>(value / determinant); };
    return {divided(yy),  divided(-xy), divided(double{xy} * y0 - double{yy} * x0),
            divided(-yx), divided(xx),  divided(double{yx} * x0 - double{xx} * y0)};
  }

  /// The 2x3 matrix, row by row.
  std::array<float, 6> coefficients() const { return {xx, xy, x0, yx, yy, y0}; }

  bool operator==(const AffineMap&) const = default;
};

}  // namespace weft::inline v1

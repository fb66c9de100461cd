#pragma once

#include <algorithm>

namespace weft::inline v1::detail {

/// A rectangle whose sides lie along the axes.
struct BoundingBox {
  static constexpr int coordinates = 4;

  float top = 0;
  float left = 0;
  float bottom = 0;
  float right = 0;

  /// From two opposite corners, in either order.
  static BoundingBox between(const float* corners) {
    return {std::min(corners[0], corners[2]), std::min(corners[1], corners[3]),
            std::max(corners[0], corners[2]), std::max(corners[1], corners[3])};
  }

  float area() const { return std::max(bottom - top, 0.F) * std::max(right - left, 0.F); }

  /// The area of the intersection over that of the union. It is 0 for boxes that share no area.
  float overlap(const BoundingBox& other) const {
    const float shared = BoundingBox{std::max(top, other.top), std::max(left, other.left),
                                     std::min(bottom, other.bottom), std::min(right, other.right)}
                             .area();
    return shared > 0 ? shared / (area() + other.area() - shared) : 0;
  }
};

}  // namespace weft::inline v1::detail

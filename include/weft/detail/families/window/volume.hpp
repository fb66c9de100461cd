#pragma once

#include <array>
#include <cstdint>

#include "weft/core/shape.hpp"
#include "weft/ops/common/layout.hpp"

namespace weft::inline v1::detail {

/// A batch of volumes, whatever the layout and rank. An image is a volume of depth 1.
struct Volume {
  /// Depth, height and width.
  using Position = std::array<Index, 3>;

  Index batch = 0;
  Position extents{1, 1, 1};
  Index channels = 0;

  /// From a shape of rank 4 or 5.
  static Volume of(const Shape& shape, Layout layout = Layout::nhwc) {
    const int spatial = shape.rank() - 2;
    const int first = layout == Layout::nhwc ? 1 : 2;
    Volume volume{.batch = shape[0], .channels = layout == Layout::nhwc ? shape.back() : shape[1]};
    for (int axis = 0; axis < spatial; ++axis) volume.extents[3 - spatial + axis] = shape[first + axis];
    return volume;
  }

  Shape shape(int rank, Layout layout = Layout::nhwc) const {
    Shape shape{batch};
    if (layout == Layout::nchw) shape.push_back(channels);
    for (int axis = 5 - rank; axis < 3; ++axis) shape.push_back(extents[axis]);
    if (layout == Layout::nhwc) shape.push_back(channels);
    return shape;
  }

  Index depth() const { return extents[0]; }
  Index height() const { return extents[1]; }
  Index width() const { return extents[2]; }
  /// Of one volume of the batch.
  Index pixels() const { return depth() * height() * width(); }

  /// The depth, row and column of a pixel, counted in row-major order.
  Position position(Index pixel) const {
    return {pixel / width() / height(), pixel / width() % height(), pixel % width()};
  }
  Index pixel(const Position& position) const {
    return (position[0] * height() + position[1]) * width() + position[2];
  }

  /// Where an element is in a dense tensor.
  Index offset(Layout layout, Index image, Index pixel, Index channel) const {
    return layout == Layout::nhwc ? (image * pixels() + pixel) * channels + channel
                                  : (image * channels + channel) * pixels() + pixel;
  }
};

}  // namespace weft::inline v1::detail

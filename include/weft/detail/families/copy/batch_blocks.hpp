#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/families/copy/definition.hpp"
#include "weft/detail/families/window/volume.hpp"

namespace weft::inline v1::detail {

/// The move that SpaceToBatchNd and BatchToSpaceNd make in its two directions: between a spatial tensor, with
/// margins around it, and a batched one that has an image for each cell of a block.
class BatchBlocks {
 public:
  BatchBlocks(const std::vector<int>& block_shape, const Margins& margins, Layout layout)
      : first_axis_(layout == Layout::nhwc ? 1 : 2),
        last_axis_(first_axis_ + static_cast<int>(block_shape.size())) {
    for (int axis = first_axis_; axis < std::min(last_axis_, Shape::max_rank); ++axis) {
      const int index = axis - first_axis_;
      axes_[axis] = {block_shape[index], entry_or(margins.before, index, 0),
                     entry_or(margins.after, index, 0)};
      cells_ *= block_shape[index];
    }
  }

  Shape batched_shape(const Checker& require, Shape shape) const {
    check_rank(require, shape);
    for (int axis = first_axis_; axis < last_axis_; ++axis) {
      const auto [block, before, after] = axes_[axis];
      const Index padded = before + shape[axis] + after;
      require(padded % block == 0, "axis ", axis, " has the padded length ", padded,
              ", expected a multiple of its block of ", block);
      shape[axis] = padded / block;
    }
    shape[0] *= cells_;
    return shape;
  }

  Shape spatial_shape(const Checker& require, Shape shape) const {
    check_rank(require, shape);
    require(shape[0] % cells_ == 0, "the batch is ", shape[0], ", expected a multiple of the block's ",
            cells_, " cells");
    for (int axis = first_axis_; axis < last_axis_; ++axis) {
      const auto [block, before, after] = axes_[axis];
      require(before + after <= shape[axis] * block, "the crops of axis ", axis, " add up to ",
              before + after, ", expected at most ", shape[axis] * block);
      shape[axis] = shape[axis] * block - before - after;
    }
    shape[0] /= cells_;
    return shape;
  }

  /// Where an element of the batched tensor is in the spatial one. Those of the margins are outside it.
  Coordinates spatial_coordinates(const Shape& spatial, Coordinates at) const {
    Index cell = at[0] / spatial[0];
    at[0] %= spatial[0];
    for (int axis = last_axis_ - 1; axis >= first_axis_; --axis) {
      at[axis] = at[axis] * axes_[axis].block + cell % axes_[axis].block - axes_[axis].before;
      cell /= axes_[axis].block;
    }
    return at;
  }

  enum class Direction { to_batch, to_space };

  void describe(const Shape& spatial, const Shape& batched, Direction direction, MoveList& moves) const {
    const Strides spatial_strides = dense_strides(spatial);
    const Strides batched_strides = dense_strides(batched);
    std::array<Segments, Shape::max_rank> segments;
    Index cell_stride = spatial[0] * batched_strides[0];
    for (int axis = spatial.rank() - 1; axis >= 0; --axis) {
      const auto [block, before, after] = axes_[axis];
      const Cutter cutter{axes_[axis], spatial_strides[axis], batched_strides[axis], cell_stride, direction};
      const Index end = before + spatial[axis];
      cutter.cut({before, end}, segments[axis]);
      if (direction == Direction::to_batch) {
        cutter.cut({.first = 0, .last = before, .fills = true}, segments[axis]);
        cutter.cut({.first = end, .last = end + after, .fills = true}, segments[axis]);
      }
      cell_stride *= block;
    }
    moves.add_product(std::span(segments).first(spatial.rank()));
  }

 private:
  struct Axis {
    Index block = 1;
    Index before = 0;
    Index after = 0;
  };

  /// Positions along an axis, counted from the start of its margin.
  struct Range {
    Index first = 0;
    Index last = 0;
    bool fills = false;
  };

  /// Cuts a range into the end of a block, whole blocks, and the start of a block.
  struct Cutter {
    Axis axis;
    Index spatial_stride;
    Index batched_stride;
    Index cell_stride;
    Direction direction;

    void cut(const Range& range, Segments& segments) const {
      for (Index first = range.first; first < range.last;) {
        const Index cell = first % axis.block;
        const Index cells = std::min(axis.block - cell, range.last - first);
        const Index blocks = cells == axis.block ? (range.last - first) / axis.block : 1;
        Segment segment{.from_offset = (first - axis.before) * spatial_stride,
                        .to_offset = first / axis.block * batched_stride + cell * cell_stride,
                        .axes = {{{blocks, axis.block * spatial_stride, batched_stride},
                                  {cells, spatial_stride, cell_stride}}},
                        .fills = range.fills};
        if (direction == Direction::to_space) {
          std::swap(segment.from_offset, segment.to_offset);
          for (StridedCopy::Axis& part : segment.axes) std::swap(part.from_stride, part.to_stride);
        }
        segments.push_back(segment);
        first += blocks * cells;
      }
    }
  };

  void check_rank(const Checker& require, const Shape& input) const {
    require(input.rank() >= last_axis_, "the input has the shape ", input, ", expected at least rank ",
            last_axis_, " for a block of ", last_axis_ - first_axis_, " axes");
  }

  int first_axis_;
  int last_axis_;
  std::array<Axis, Shape::max_rank> axes_{};
  Index cells_ = 1;
};

/// The base of SpaceToBatchNd and BatchToSpaceNd.
template <Name Title>
struct BatchBlocksDefinition : MovementDefinition<Title> {
  using MovementDefinition<Title>::require;

 protected:
  static BatchBlocks checked_blocks(const auto& params, const Margins& margins, std::string_view role) {
    require(std::ssize(params.block_shape) < Shape::max_rank, "block_shape is ", params.block_shape,
            ", expected fewer than ", Shape::max_rank, " entries");
    for (const int block : params.block_shape) require.positive(block, "an entry of block_shape");
    within_limits(Shape(params.block_shape));
    MovementDefinition<Title>::check_margins(margins, role, std::ssize(params.block_shape));
    return {params.block_shape, margins, params.layout};
  }
};

}  // namespace weft::inline v1::detail

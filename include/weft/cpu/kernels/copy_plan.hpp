#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "weft/core/strided_copy.hpp"
#include "weft/cpu/context.hpp"
#include "weft/cpu/kernels/plane_loops.hpp"

namespace weft::inline v1::detail {

/// The bytes of copying that are worth handing to another thread.
inline constexpr Index copy_grain_bytes = 64 * 1024;

/// A `StridedCopy` made ready to run on the host. Its contiguous run becomes the cell of a `Plane` of two
/// more axes, and the plane is cut into blocks that fit the first-level cache. Blocks are the unit of work.
class CopyPlan {
 public:
  /// What a fill reads: its element, repeated.
  using Pattern = std::array<std::byte, short_run_bytes>;

  enum class Source { tensor, pattern };

  CopyPlan() = default;

  /// The copy is not empty, and has its axes in the order of the target.
  CopyPlan(const StridedCopy& copy, DataType type, Source source = Source::tensor) : outer_(copy) {
    const auto element = static_cast<Index>(size_of(type));
    const bool fills = source == Source::pattern;
    bytes_ = copy.size() * element;
    count_in_bytes(element);
    StridedCopy::Axis run{1, fills ? 0 : element, element};
    if (outer_.rank > 0 && innermost().from_stride == run.from_stride && innermost().to_stride == element) {
      run = take(outer_.rank - 1);
    }
    if (outer_.rank == 0 || run.extent * element > block_bytes) {
      plan_row(run, fills);
    } else {
      plan_cells(run.extent * element, fills);
    }
    column_blocks_ = divide_up(plane_.columns.extent, block_columns_);
    plane_blocks_ = divide_up(plane_.rows.extent, block_rows_) * column_blocks_;
    blocks_ = outer_.size() * plane_blocks_;
  }

  Index bytes() const { return bytes_; }
  Index blocks() const { return blocks_; }

  /// Copies blocks `first` up to `last`.
  void run(const std::byte* from, std::byte* to, Index first, Index last) const {
    if (first == last) return;
    if (blocks_ == 1) return loop_(plane_, from + outer_.from_offset, to + outer_.to_offset);
    Index block = first % plane_blocks_;
    Index left = last - first;
    outer_.for_each(outer_.rank, first / plane_blocks_, divide_up(last, plane_blocks_),
                    [&](Index source, Index target) {
                      for (; block < plane_blocks_ && left > 0; ++block, --left)
                        run_block(block, from + source, to + target);
                      block = 0;
                    });
  }

  /// Copies everything, on the context's threads if that pays.
  void run(const Cpu& cpu, const std::byte* from, std::byte* to) const {
    parallel_for(cpu, blocks_, divide_up(blocks_ * copy_grain_bytes, bytes_),
                 [&](Index first, Index last, int /*worker*/) { run(from, to, first, last); });
  }

 private:
  static constexpr Index block_bytes = 8 * 1024;
  /// The width of a block whose rows and columns swap roles between the source and the target.
  static constexpr Index crossing_columns = 32;

  const StridedCopy::Axis& innermost() const { return outer_.axes[outer_.rank - 1]; }

  void count_in_bytes(Index element) {
    outer_.from_offset *= element;
    outer_.to_offset *= element;
    for (StridedCopy::Axis& axis : outer_.axes)
      axis = {axis.extent, axis.from_stride * element, axis.to_stride * element};
  }

  /// Removes an outer axis. Past the last there are axes of extent 1.
  StridedCopy::Axis take(int index) {
    if (index < 0) return {};
    std::rotate(outer_.axes.begin() + index, outer_.axes.begin() + index + 1,
                outer_.axes.begin() + outer_.rank);
    return outer_.axes[--outer_.rank];
  }

  /// For a run that is alone or longer than a block, and is itself cut into blocks.
  void plan_row(const StridedCopy::Axis& run, bool fills) {
    plane_ = {.columns = run, .cell = run.to_stride};
    block_columns_ = copy_grain_bytes / plane_.cell;
    loop_ = fills ? fill_row : copy_row;
  }

  void plan_cells(Index cell, bool fills) {
    plane_.cell = cell;
    plane_.columns = take(outer_.rank - 1);
    const int crossing = axis_closer_in_source();
    plane_.rows = take(crossing >= 0 ? crossing : outer_.rank - 1);
    loop_ = fills && cell >= short_run_bytes
                ? copy_cells<SteppedRun<0>>
                : for_run_length(cell, []<class Run>(Run) -> PlaneLoop { return copy_cells<Run>; });
    if (crossing < 0) return fit_blocks(plane_.columns.extent);
    fit_blocks(std::max<Index>(crossing_columns, block_bytes / (cell * plane_.rows.extent)));
    if (plane_.rows.from_stride != cell || plane_.columns.to_stride != cell) return;
    if (cell == 1) plan_transpose<std::uint8_t>();
    if (cell == 2) plan_transpose<std::uint16_t>();
    if (cell == 4) plan_transpose<std::uint32_t>();
    if (cell == 8) plan_transpose<std::uint64_t>();
  }

  /// The outer axis that is closest together in the source, if it is closer than the columns are. Else -1.
  int axis_closer_in_source() const {
    int closest = -1;
    Index distance = plane_.cell < short_run_bytes ? std::abs(plane_.columns.from_stride) : 0;
    for (int axis = 0; axis < outer_.rank; ++axis) {
      const Index stride = std::abs(outer_.axes[axis].from_stride);
      if (stride == 0 || stride >= distance) continue;
      distance = stride;
      closest = axis;
    }
    return closest;
  }

  /// Cells far apart count as a cache line each.
  void fit_blocks(Index most_columns) {
    const Index footprint = std::max(plane_.cell, std::min<Index>(plane_.columns.to_stride, cache_line));
    const Index cells = block_bytes / footprint;
    block_columns_ = std::min({plane_.columns.extent, most_columns, cells});
    block_rows_ = cells / block_columns_;
  }

  template <class Word>
  void plan_transpose() {
    if (const PlaneLoop narrow = Transposer<Word>::narrow_loop(plane_)) {
      loop_ = narrow;
    } else if (std::min(plane_.rows.extent, plane_.columns.extent) >= Transposer<Word>::width) {
      loop_ = Transposer<Word>::tiles;
      block_rows_ = block_columns_ = Transposer<Word>::side;
    }
  }

  void run_block(Index block, const std::byte* from, std::byte* to) const {
    if (plane_blocks_ == 1) return loop_(plane_, from, to);
    const Index row = block / column_blocks_ * block_rows_;
    const Index column = block % column_blocks_ * block_columns_;
    Plane part = plane_;
    part.rows.extent = std::min(block_rows_, plane_.rows.extent - row);
    part.columns.extent = std::min(block_columns_, plane_.columns.extent - column);
    loop_(part, from + row * part.rows.from_stride + column * part.columns.from_stride,
          to + row * part.rows.to_stride + column * part.columns.to_stride);
  }

  /// The axes around the plane, in bytes.
  StridedCopy outer_;
  Plane plane_;
  PlaneLoop loop_ = nullptr;
  Index block_rows_ = 1;
  Index block_columns_ = 1;
  Index column_blocks_ = 1;
  Index plane_blocks_ = 1;
  Index blocks_ = 0;
  Index bytes_ = 0;
};

}  // namespace weft::inline v1::detail

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>

#include "weft/detail/core/strided_copy.hpp"
#include "weft/detail/cpu/copy/transpose.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// The bytes of copying that are worth handing to another thread.
inline constexpr Index copy_grain_bytes = 64 * 1024;

/// The loops among which a plan chooses: those for cells of one size, or `any_cells` of
/// plane_loops.hpp.
struct CellLoops {
  PlaneLoop (*plain)(Features features, Index cell, bool fills);
  TransposeLoop (*transposing)(Features features, const Plane& plane);
};

template <class Word>
inline constexpr CellLoops word_cells{[](Features /*features*/, Index /*cell*/, bool /*fills*/) -> PlaneLoop {
                                        return copy_cells<ExactStretch<sizeof(Word)>>;
                                      },
                                      choose_transpose<Word>};

/// A `StridedCopy` made ready to run on the host. Its contiguous run becomes the cell of a `Plane` of two
/// more axes, and the plane is cut into blocks that fit the cache. Blocks are the unit of work.
class CopyPlan {
 public:
  /// What a fill reads: its element, repeated.
  using Pattern = std::array<std::byte, short_stretch_bytes>;

  enum class Source { tensor, pattern };

  /// The copy is not empty, and has its axes in the order of the target.
  CopyPlan(Features features, const CellLoops& loops, const StridedCopy& copy, DataType type,
           Source source = Source::tensor)
      : outer_(copy) {
    const auto element = static_cast<Index>(size_of(type));
    const bool fills = source == Source::pattern;
    bytes_ = copy.size() * element;
    count_in_bytes(element);
    StridedCopy::Axis run{1, fills ? 0 : element, element};
    if (outer_.rank > 0 && innermost().from_stride == run.from_stride && innermost().to_stride == element) {
      run = take(outer_.rank - 1);
    }
    is_row_ = outer_.rank == 0 || run.extent * element > block_bytes;
    if (is_row_) {
      plane_ = {.columns = run, .cell = element};
      columns_.step = copy_grain_bytes / element;
      loop_ = fills ? fill_row : copy_row;
    } else {
      plan_cells(features, loops, run.extent * element, fills);
    }
    rows_.divide(plane_.rows.extent);
    columns_.divide(plane_.columns.extent);
    blocks_ = outer_.size() * rows_.count * columns_.count;
  }

  Index bytes() const { return bytes_; }
  Index blocks() const { return blocks_; }
  /// Whether it writes long stretches, which share few cache lines with those of another copy.
  bool is_row() const { return is_row_; }

  /// Whether the first element is its own target. Tensors overlap only where they were put in place on
  /// purpose, so there is then nothing to copy.
  bool starts_in_place(const std::byte* from, const std::byte* to) const {
    return from + outer_.from_offset == to + outer_.to_offset;
  }

  /// Copies blocks `first` up to `last`.
  void run(const std::byte* from, std::byte* to, Index first, Index last) const {
    if (first == last) return;
    if (blocks_ == 1) return loop_(plane_, from + outer_.from_offset, to + outer_.to_offset);
    const Index plane_blocks = rows_.count * columns_.count;
    Index block = first % plane_blocks;
    Index left = last - first;
    outer_.for_each(outer_.rank, first / plane_blocks, divide_up(last, plane_blocks),
                    [&](Index source, Index target) {
                      const Index count = std::min(plane_blocks - block, left);
                      run_in_plane(from + source, to + target, block, block + count);
                      left -= count;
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
  /// The side of a block of vector tiles.
  static constexpr Index tiled_side = 256;

  /// How one side of the plane is cut into blocks.
  struct Cut {
    Index step = 1;
    /// A last block that would be shorter than this joins the one before it.
    Index least = 1;
    Index count = 1;

    void divide(Index extent) { count = (extent - least) / step + 1; }

    /// Narrows the axis to blocks `first` up to `last`, and returns where they start.
    Index narrow(StridedCopy::Axis& axis, Index first, Index last) const {
      axis.extent = (last == count ? axis.extent : last * step) - first * step;
      return first * step;
    }
  };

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
    const StridedCopy::Axis axis = outer_.axes[index];
    std::copy(outer_.axes.begin() + index + 1, outer_.axes.begin() + outer_.rank,
              outer_.axes.begin() + index);
    --outer_.rank;
    return axis;
  }

  void plan_cells(Features features, const CellLoops& loops, Index cell, bool fills) {
    plane_.cell = cell;
    plane_.columns = take(outer_.rank - 1);
    const int crossing = axis_closer_in_source();
    plane_.rows = take(crossing >= 0 ? crossing : outer_.rank - 1);
    loop_ = loops.plain(features, cell, fills);
    if (crossing < 0) return fit_blocks(plane_.columns.extent);
    fit_blocks(std::max(crossing_columns, block_bytes / (cell * plane_.rows.extent)));

    if (plane_.rows.from_stride != cell || plane_.columns.to_stride != cell) return;
    const TransposeLoop transpose = loops.transposing(features, plane_);
    if (transpose.run == nullptr) return;
    loop_ = transpose.run;
    rows_ = {round_up(rows_.step, tiled_side), transpose.rows};
    columns_ = {round_up(columns_.step, tiled_side), transpose.columns};
  }

  /// The outer axis that is closest together in the source, if it is closer than the columns are. Else -1.
  int axis_closer_in_source() const {
    int closest = -1;
    Index distance = plane_.cell < short_stretch_bytes ? std::abs(plane_.columns.from_stride) : 0;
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
    columns_.step = std::min({plane_.columns.extent, most_columns, cells});
    rows_.step = cells / columns_.step;
  }

  /// The blocks of a row go as one stretch, since `memcpy` is faster the more it is given.
  void run_in_plane(const std::byte* from, std::byte* to, Index first, Index last) const {
    if (rows_.count * columns_.count == 1) return loop_(plane_, from, to);
    const Index together = is_row_ ? last - first : 1;
    for (Index block = first; block < last; block += together) {
      const Index down = block / columns_.count;
      const Index across = block % columns_.count;
      Plane part = plane_;
      const Index row = rows_.narrow(part.rows, down, down + 1);
      const Index column = columns_.narrow(part.columns, across, across + together);
      loop_(part, from + row * part.rows.from_stride + column * part.columns.from_stride,
            to + row * part.rows.to_stride + column * part.columns.to_stride);
    }
  }

  /// The axes around the plane, in bytes.
  StridedCopy outer_;
  Plane plane_;
  PlaneLoop loop_ = nullptr;
  Cut rows_;
  Cut columns_;
  Index blocks_ = 0;
  Index bytes_ = 0;
  bool is_row_ = false;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

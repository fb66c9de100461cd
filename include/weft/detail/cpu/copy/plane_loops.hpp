#pragma once

// The innermost loops of the strided-copy family.

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "weft/detail/core/strided_copy.hpp"
#include "weft/detail/cpu/copy/stretches.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Rows and columns of cells, each a stretch of bytes. Strides count bytes, and columns are the axis that is
/// closer together in the target.
struct Plane {
  StridedCopy::Axis rows{};
  StridedCopy::Axis columns{};
  Index cell = 1;
};

using PlaneLoop = void (*)(const Plane& plane, const std::byte* from, std::byte* to);

template <class Stretch>
void copy_cells(const Plane& plane, const std::byte* from, std::byte* to) {
  constexpr Index worth_a_loop = 8;
  const bool by_column = plane.columns.extent < std::min(worth_a_loop, plane.rows.extent);
  const StridedCopy::Axis outer = by_column ? plane.columns : plane.rows;
  const StridedCopy::Axis inner = by_column ? plane.rows : plane.columns;
  const Index cell = plane.cell;
  for (Index line = 0; line < outer.extent; ++line) {
    const std::byte* source = from + line * outer.from_stride;
    std::byte* target = to + line * outer.to_stride;
    for (Index step = 0; step < inner.extent; ++step) {
      Stretch::copy(target + step * inner.to_stride, source + step * inner.from_stride, cell);
    }
  }
}

/// For a plane that is one contiguous row. A reshape in place has nothing to copy.
inline void copy_row(const Plane& plane, const std::byte* from, std::byte* to) {
  if (from != to) std::memcpy(to, from, plane.columns.extent * plane.cell);
}

/// The same, from a pattern of `short_stretch_bytes`.
inline void fill_row(const Plane& plane, const std::byte* pattern, std::byte* to) {
  const Index bytes = plane.columns.extent * plane.cell;
  if (bytes < short_stretch_bytes) return LibraryStretch::copy(to, pattern, bytes);
  SteppedStretch<0>::copy(to, pattern, bytes);
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

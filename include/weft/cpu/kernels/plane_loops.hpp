#pragma once

// The innermost loops of the strided-copy family.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "weft/core/strided_copy.hpp"
#include "weft/cpu/isa/vectors.hpp"
#include "weft/cpu/kernels/byte_runs.hpp"

namespace weft::inline v1::detail {

/// Rows and columns of cells, each a run of bytes. Strides count bytes, and columns are the axis that is
/// closer together in the target.
struct Plane {
  StridedCopy::Axis rows{};
  StridedCopy::Axis columns{};
  Index cell = 1;
};

using PlaneLoop = void (*)(const Plane& plane, const std::byte* from, std::byte* to);

template <class Run>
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
      Run::copy(target + step * inner.to_stride, source + step * inner.from_stride, cell);
    }
  }
}

/// For a plane that is one contiguous row. A reshape in place has nothing to copy.
inline void copy_row(const Plane& plane, const std::byte* from, std::byte* to) {
  if (from != to) std::memcpy(to, from, plane.columns.extent * plane.cell);
}

/// The same, from a pattern of `short_run_bytes`.
inline void fill_row(const Plane& plane, const std::byte* pattern, std::byte* to) {
  const Index bytes = plane.columns.extent * plane.cell;
  if (bytes < short_run_bytes) return LibraryRun::copy(to, pattern, bytes);
  SteppedRun<0>::copy(to, pattern, bytes);
}

/// Transposes cells of the size of `Word`: the source is contiguous down the rows and the target along the
/// columns.
///
/// All is built on the perfect shuffle, which zips the two halves of an array. Doing that k times transposes
/// a row-major matrix of 2^k rows, whatever their length.
template <class Word>
class Transposer {
  using Vector = xsimd::batch<Word, baseline::Architecture>;
  static constexpr Index cell = sizeof(Word);

 public:
  /// The side of a tile.
  static constexpr int width = Vector::size;
  /// The most rows and columns that `tiles` takes.
  static constexpr Index side = cell <= 2 ? 128 / cell : 256 / cell;

  /// Goes through a buffer, so that both sides see whole cache lines: rows that are a power of two apart
  /// would evict each other before their lines were used up.
  static void tiles(const Plane& plane, const std::byte* from, std::byte* to) {
    const Index rows = plane.rows.extent;
    const Index columns = plane.columns.extent;
    if (std::min(rows, columns) < width) return copy_cells<ExactRun<cell>>(plane, from, to);
    constexpr Index pitch = side * cell;
    alignas(Vector) std::array<std::byte, side * pitch> buffer;
    const Index from_stride = plane.columns.from_stride;
    for_each_step<width>(columns, [&](Index column) {
      for_each_step<width>(rows, [&](Index row) {
        const std::byte* source = from + column * from_stride + row * cell;
        std::byte* target = buffer.data() + row * pitch + column * cell;
        shuffle<width, width>([&](int index) { return source + index * from_stride; },
                              [&](int index) { return target + index * pitch; });
      });
    });
    for (Index row = 0, to_stride = plane.rows.to_stride; row < rows; ++row) {
      for_each_step<width>(columns, [&](Index column) {
        std::memcpy(to + row * to_stride + column * cell, buffer.data() + row * pitch + column * cell,
                    sizeof(Vector));
      });
    }
  }

  /// The loop for a plane that is too narrow for tiles and whose narrow side is packed, or else null.
  static PlaneLoop narrow_loop(const Plane& plane) {
    const Index rows = plane.rows.extent;
    const Index columns = plane.columns.extent;
    if (columns < width && plane.rows.to_stride == columns * cell) {
      if (columns == 2) return interleave<2>;
      if (columns == 4) return interleave<4>;
    }
    if (rows < width && plane.columns.from_stride == rows * cell) {
      if (rows == 2) return deinterleave<2>;
      if (rows == 3) return deinterleave<3>;
      if (rows == 4) return deinterleave<4>;
    }
    return nullptr;
  }

 private:
  /// Covers at least `Step` positions in steps of that many. The last step may overlap the one before.
  template <Index Step, class Body>
  WEFT_INLINE static void for_each_step(Index count, const Body& body) {
    for (Index first = 0; first < count; first += Step) body(std::min(first, count - Step));
  }

  /// Transposes a matrix of `Rows` rows that fills `Count` vectors, given the address of each on both sides.
  template <int Count, int Rows, class Source, class Target>
  WEFT_INLINE static void shuffle(const Source& source, const Target& target) {
    std::array<Vector, Count> vectors;
    WEFT_UNROLL
    for (int index = 0; index < Count; ++index)
      vectors[index] = load_unaligned<typename Vector::register_type>(source(index));
    WEFT_UNROLL
    for (int rows = 1; rows < Rows; rows *= 2) {
      std::array<Vector, Count> zipped;
      WEFT_UNROLL
      for (int index = 0; index < Count / 2; ++index) {
        zipped[2 * index] = xsimd::zip_lo(vectors[index], vectors[index + Count / 2]);
        zipped[2 * index + 1] = xsimd::zip_hi(vectors[index], vectors[index + Count / 2]);
      }
      WEFT_UNROLL
      for (int index = 0; index < Count; ++index) vectors[index] = zipped[index];
    }
    WEFT_UNROLL
    for (int index = 0; index < Count; ++index) std::memcpy(target(index), &vectors[index], sizeof(Vector));
  }

  template <int Columns>
  static void interleave(const Plane& plane, const std::byte* from, std::byte* to) {
    if (plane.rows.extent < width) return copy_cells<ExactRun<cell>>(plane, from, to);
    const Index stride = plane.columns.from_stride;
    for_each_step<width>(plane.rows.extent, [&](Index row) {
      shuffle<Columns, Columns>([&](int index) { return from + index * stride + row * cell; },
                                [&](int index) { return to + (row * Columns + index * width) * cell; });
    });
  }

  /// Takes two vectors of each row at a time, because a shuffle needs an even number.
  template <int Rows>
  static void deinterleave(const Plane& plane, const std::byte* from, std::byte* to) {
    if (plane.columns.extent < 2 * width) return copy_cells<ExactRun<cell>>(plane, from, to);
    const Index stride = plane.rows.to_stride;
    for_each_step<2 * width>(plane.columns.extent, [&](Index column) {
      shuffle<2 * Rows, 2 * width>(
          [&](int index) { return from + (column * Rows + index * width) * cell; },
          [&](int index) { return to + index / 2 * stride + (column + index % 2 * width) * cell; });
    });
  }
};

}  // namespace weft::inline v1::detail

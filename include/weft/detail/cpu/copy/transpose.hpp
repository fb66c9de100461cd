#pragma once

// Loops for a plane that is contiguous down the rows in the source, and along the columns in the target.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <utility>

#include "weft/detail/cpu/copy/plane_loops.hpp"
#include "weft/detail/cpu/targets/zips.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// The unsigned integer of this many bytes, in which a transpose moves cells of any type.
template <std::size_t Bytes>
using Unsigned = std::tuple_element_t<std::countr_zero(Bytes),
                                      std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;

/// A loop, and the smallest plane that it takes.
struct TransposeLoop {
  PlaneLoop run = nullptr;
  Index rows = 1;
  Index columns = 1;

  bool takes(const Plane& plane) const {
    return run != nullptr && plane.rows.extent >= rows && plane.columns.extent >= columns;
  }
};

/// The starts of the tiles along one side of a plane.
struct TileWalk {
  Index last;
  Index step;
  Index from_stride;
  Index to_stride;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/copy/transpose.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Transposes a plane with a side of two to four packed cells, such as the colours of an image.
template <class Word>
class NarrowTranspose {
 public:
  template <int Side = 2>
  static TransposeLoop choose(const Plane& plane) {
    if constexpr (Side < width && Side <= 4) {
      if (plane.columns.extent == Side && plane.rows.to_stride == Side * cell) {
        if constexpr (Side == 3) {
          return {interleave_three, width + 1, Side};
        } else {
          return {interleave<Side>, width, Side};
        }
      }
      if (plane.rows.extent == Side && plane.columns.from_stride == Side * cell)
        return {deinterleave<Side>, Side, 2 * width};
      return choose<Side + 1>(plane);
    } else {
      return {};
    }
  }

 private:
  using Vector = baseline::Ints;

  static constexpr int span = sizeof(Vector);
  static constexpr Index cell = sizeof(Word);
  static constexpr int width = span / cell;

  /// Covers at least `Step` positions in steps of that many. The last step may overlap the one before.
  template <Index Step, class Body>
  WEFT_INLINE static void for_each_step(Index count, const Body& body) {
    for (Index first = 0; first < count; first += Step) body(std::min(first, count - Step));
  }

  /// Transposes a matrix of `Rows` rows that fills `Count` vectors, given the address of each on both sides.
  template <int Count, int Rows, class Source, class Target>
  WEFT_INLINE static void copy_tile(const Source& source, const Target& target) {
    Vector vectors[Count];
    WEFT_UNROLL
    for (int index = 0; index < Count; ++index) vectors[index] = baseline::load_spans<span>(source(index), 0);
    baseline::shuffle<Word, span, Rows>(vectors);
    WEFT_UNROLL
    for (int index = 0; index < Count; ++index) baseline::store_bytes(target(index), vectors[index]);
  }

  template <int Columns>
  static void interleave(const Plane& plane, const std::byte* from, std::byte* to) {
    const Index stride = plane.columns.from_stride;
    for_each_step<width>(plane.rows.extent, [&](Index row) {
      copy_tile<Columns, Columns>([&](int index) { return from + index * stride + row * cell; },
                                  [&](int index) { return to + (row * Columns + index * width) * cell; });
    });
  }

  /// Writes four cells for each row, of which the next row overwrites one. So the last row goes alone.
  static void interleave_three(const Plane& plane, const std::byte* from, std::byte* to) {
    const Index stride = plane.columns.from_stride;
    const Index last = plane.rows.extent - 1;
    for_each_step<width>(last, [&](Index first) {
      std::array<std::byte, 4 * span> rows;
      copy_tile<4, 4>([&](int index) { return from + index % 3 * stride + first * cell; },
                      [&](int index) { return rows.data() + index * span; });
      WEFT_UNROLL
      for (int row = 0; row < width; ++row)
        std::memcpy(to + (first + row) * 3 * cell, rows.data() + row * 4 * cell, 4 * cell);
    });
    copy_cells<ExactStretch<cell>>({.columns = plane.columns}, from + last * cell, to + last * 3 * cell);
  }

  /// Takes two vectors of each row at a time, because a shuffle needs an even number.
  template <int Rows>
  static void deinterleave(const Plane& plane, const std::byte* from, std::byte* to) {
    const Index stride = plane.rows.to_stride;
    for_each_step<2 * width>(plane.columns.extent, [&](Index column) {
      copy_tile<2 * Rows, 2 * width>(
          [&](int index) { return from + (column * Rows + index * width) * cell; },
          [&](int index) { return to + index / 2 * stride + (column + index % 2 * width) * cell; });
    });
  }
};

/// The fastest loop that takes the plane, or one that has no `run`.
template <class Word>
TransposeLoop choose_transpose(Features features, const Plane& plane) {
  for (const TransposeLoop& loop :
       {WEFT_FOR_TARGET(features, tiled_transpose<Word>)(), baseline::tiled_transpose<Word>(),
        NarrowTranspose<Word>::choose(plane)}) {
    if (loop.takes(plane)) return loop;
  }
  return {};
}

// Every family that takes NCHW tensors transposes them, and the library compiles that once.
#if !WEFT_HEADER_ONLY
extern template TransposeLoop choose_transpose<std::uint8_t>(Features, const Plane&);
extern template TransposeLoop choose_transpose<std::uint16_t>(Features, const Plane&);
extern template TransposeLoop choose_transpose<std::uint32_t>(Features, const Plane&);
#endif

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

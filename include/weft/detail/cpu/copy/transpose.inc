// Transposes by the perfect shuffle, which zips the two halves of an array. Doing that k times transposes a
// row-major matrix of 2^k rows, whatever their length.

/// Transposes, in each span, the matrix of `Rows` rows that the vectors hold.
template <class Word, int Span, int Rows, int Count>
WEFT_INLINE void shuffle(Ints (&vectors)[Count]) {
  WEFT_UNROLL
  for (int rows = 1; rows < Rows; rows *= 2) {
    Ints zipped[Count];
    WEFT_UNROLL
    for (int index = 0; index < Count / 2; ++index) {
      zipped[2 * index] = zip<Word, Span, 0>(vectors[index], vectors[index + Count / 2]);
      zipped[2 * index + 1] = zip<Word, Span, 1>(vectors[index], vectors[index + Count / 2]);
    }
    WEFT_UNROLL
    for (int index = 0; index < Count; ++index) vectors[index] = zipped[index];
  }
}

/// A square of one vector a side, so that each cache line is visited once: rows that are a power of two apart
/// evict each other before a second visit.
template <class Word>
struct TransposeTile {
  static constexpr int side = sizeof(Ints) / sizeof(Word);
  /// Zips of narrow words cannot cross 16 bytes, so those go in strips, out of a buffer.
  static constexpr int span = sizeof(Word) >= 4 ? sizeof(Ints) : 16;
  static constexpr int strip = span / sizeof(Word);

  WEFT_INLINE static void copy(const std::byte* from, Index from_stride, std::byte* to, Index to_stride) {
    if constexpr (strip == side) {
      copy_strip(from, from_stride, to, to_stride);
    } else {
      constexpr int pitch = sizeof(Ints);
      alignas(Ints) std::byte buffer[side * pitch];
      for (int line = 0; line < side; ++line)
        store_bytes(buffer + line * pitch, load_spans<pitch>(from + line * from_stride, 0));
      for (int row = 0; row < side; row += strip)
        copy_strip(buffer + row * sizeof(Word), pitch, to + row * to_stride, to_stride);
    }
  }

  WEFT_INLINE static void copy_strip(const std::byte* from, Index from_stride, std::byte* to,
                                     Index to_stride) {
    Ints vectors[strip];
    WEFT_UNROLL
    for (int index = 0; index < strip; ++index)
      vectors[index] = load_spans<span>(from + index * from_stride, strip * from_stride);
    shuffle<Word, span, strip>(vectors);
    WEFT_UNROLL
    for (int index = 0; index < strip; ++index) store_bytes(to + index * to_stride, vectors[index]);
  }
};

/// Runs along the plane's longer side. The last tile of a side may overlap the one before it.
template <class Word>
void transpose_tiles(const Plane& plane, const std::byte* from, std::byte* to) {
  using Tile = TransposeTile<Word>;
  constexpr Index cell = sizeof(Word);
  const Index from_stride = plane.columns.from_stride;
  const Index to_stride = plane.rows.to_stride;
  TileWalk outer{plane.rows.extent - Tile::side, Tile::side, cell, to_stride};
  TileWalk inner{plane.columns.extent - Tile::side, Tile::side, from_stride, cell};
  if (plane.rows.extent > plane.columns.extent) std::swap(outer, inner);
  for (Index line = 0; line < outer.last + outer.step; line += outer.step) {
    const std::byte* source = from + std::min(line, outer.last) * outer.from_stride;
    std::byte* target = to + std::min(line, outer.last) * outer.to_stride;
    for (Index first = 0; first < inner.last + inner.step; first += inner.step) {
      const Index at = std::min(first, inner.last);
      Tile::copy(source + at * inner.from_stride, from_stride, target + at * inner.to_stride, to_stride);
    }
  }
}

template <class Word>
TransposeLoop tiled_transpose() {
  return {transpose_tiles<Word>, TransposeTile<Word>::side, TransposeTile<Word>::side};
}

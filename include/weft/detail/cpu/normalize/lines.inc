// Walks over lines of floats. See lines.hpp.

/// One line whose elements fill the lanes, or a vector of lines with one in each lane. Either way it is a
/// series of vectors `stride` apart, of which the first `whole` are full.
struct LineWalk {
  const float* source;
  float* target;
  /// The index of the first line.
  Index line;
  Index length;
  Index vectors;
  Index whole;
  Index stride;
  /// The lanes of the other vectors.
  int count;
  bool one_line;

  /// Calls `body(offset, count)` on some of the vectors.
  template <class Body>
  WEFT_INLINE void visit(Index first, Index last, const Body& body) const {
    const Index step = stride;
    for (const Index end = std::min(last, whole); first < end; ++first) body(first * step, Full{});
    for (; first < last; ++first) body(first * step, count);
  }

  /// Sets each element of the target to `value(offset, count)`.
  template <class Value>
  WEFT_INLINE void fill(const Value& value) const {
    float* const to = target;
    visit(0, vectors, [&](Index at, auto used) { store(to + at, value(at, used), used); });
  }

  /// Each line's sum of `term(offset, count)`, in its lanes.
  template <class Term>
  WEFT_INLINE Floats sum(const Term& term) const {
    const Floats sums = pairwise_sum(0, vectors, term);
    return one_line ? broadcast(sum_of(sums)) : sums;
  }

  template <class Term>
  WEFT_INLINE Floats largest(const Term& term) const {
    const Floats lowest = broadcast(-std::numeric_limits<float>::infinity());
    Floats so_far = lowest;
    visit(0, vectors,
          [&](Index at, auto used) { so_far = max(so_far, fill_after(term(at, used), used, lowest)); });
    return one_line ? broadcast(max_of(so_far)) : so_far;
  }

 private:
  /// Halving keeps the error of a long sum near that of a short one.
  template <class Term>
  Floats pairwise_sum(Index first, Index last, const Term& shared_term) const {
    constexpr Index short_sum = 64;
    const Index middle = (first + last) / 2;
    if (last - first > short_sum) {
      const Floats front = pairwise_sum(first, middle, shared_term);
      return front + pairwise_sum(middle, last, shared_term);
    }
    const Term term = shared_term;  // a local copy stays in registers, whatever the term stores
    const Floats zero = broadcast(0.0F);
    Floats sums = zero;
    visit(first, last, [&](Index at, auto used) { sums = sums + fill_after(term(at, used), used, zero); });
    return sums;
  }
};

/// Calls `body(walk)` until every line of the tile has been walked.
template <class Body>
WEFT_INLINE void for_each_walk(const LineTile& tile, const Body& body) {
  const Index length = tile.length;
  const bool rows = tile.stride == 1;
  for (Index slab = 0; slab < tile.slabs; ++slab) {
    for (Index column = 0; column < tile.width; column += lanes) {
      const Index at = slab * length * tile.stride + column;
      const Index width = std::min<Index>(tile.width - column, lanes);
      body(LineWalk{.source = tile.source + at,
                    .target = tile.target + at,
                    .line = tile.first_line + slab * tile.width + column,
                    .length = length,
                    .vectors = rows ? divide_up<Index>(length, lanes) : length,
                    .whole = rows ? length / lanes : width / lanes * length,
                    .stride = rows ? lanes : tile.stride,
                    .count = static_cast<int>(rows ? length % lanes : width),
                    .one_line = rows});
    }
  }
}

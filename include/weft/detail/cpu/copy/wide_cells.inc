/// Copies cells of at least `short_stretch_bytes` in whole vectors, of which the last may overlap the one
/// before it. With an `Advance` of 0, it repeats the start of the source.
template <Index Advance>
WEFT_FLATTEN void copy_wide_cells(const Plane& shared_plane, const std::byte* from, std::byte* to) {
  constexpr int step = sizeof(Ints);
  const Plane plane = shared_plane;  // a local copy stays in registers
  const Index last = plane.cell - step;
  // The processor does not foresee a jump from one cell to the next.
  const Index ahead = divide_up<Index>(2048, plane.cell) * plane.columns.from_stride;
  for (Index row = 0; row < plane.rows.extent; ++row) {
    for (Index column = 0; column < plane.columns.extent; ++column) {
      const std::byte* const source =
          from + row * plane.rows.from_stride + column * plane.columns.from_stride;
      std::byte* const target = to + row * plane.rows.to_stride + column * plane.columns.to_stride;
      const auto move = [&](Index at) {
        if constexpr (Advance > 0) prefetch_ahead(source + at, ahead);
        store_bytes(target + at, load_spans<step>(source + Advance * at, 0));
      };
      for (Index at = 0; at < last; at += step) move(at);
      move(last);
    }
  }
}

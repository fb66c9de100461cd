// Finds the first extreme of each line. See arg_extreme.hpp.

/// Integers whose largest is the winner. `flip` is all ones to seek the minimum, and otherwise 0.
template <class T, class Count>
WEFT_INLINE Ints load_ranks(const T* source, Count count, Ints flip) {
  if constexpr (std::integral<T>) {
    return load(source, count) ^ flip;
  } else {
    const Ints highest = broadcast(std::numeric_limits<std::int32_t>::max());
    const Ints infinity = as_ints(broadcast(std::numeric_limits<float>::infinity()));
    const Ints bits = as_ints(load(source, count));
    const Ints magnitude = bits & highest;
    const Ints negate = (bits >> 31) ^ flip;
    return select(magnitude > infinity, highest, (magnitude ^ negate) - negate);
  }
}

/// The best rank that each lane has seen, and where it first saw it.
struct Leaders {
  Ints ranks;
  Ints places;

  WEFT_INLINE void meet(Ints other_ranks, Ints other_places) {
    places = select(other_ranks > ranks, other_places, places);
    ranks = max(ranks, other_ranks);
  }
};

inline void store_places(const ArgSearch& search, Index line, Ints places, int count) {
  if (!search.wide) return store(static_cast<std::int32_t*>(search.output) + line, places, count);
  std::int32_t narrow[lanes];
  std::int64_t wide[lanes];
  store(narrow, places);
  for (int lane = 0; lane < lanes; ++lane) wide[lane] = narrow[lane];
  std::int64_t* target = static_cast<std::int64_t*>(search.output) + line;
  if (count == lanes) {
    std::memcpy(target, wide, sizeof(wide));
  } else {
    std::copy_n(wide, count, target);
  }
}

/// Gives each lane a line, for an axis that is not the innermost.
template <class T>
void search_columns(const ArgSearch& search, Index first, Index last) {
  const Lines lines = search.lines;
  const Ints flip = broadcast(search.flip);
  while (first < last) {
    const auto count =
        static_cast<int>(std::min({Index{lanes}, last - first, lines.inner - first % lines.inner}));
    const Index start = lines.offset(first, 0);
    const T* source = static_cast<const T*>(search.input) + start;
    // Lanes past `count` are not stored, so a load need be partial only at the very end of the input.
    const Index room = lines.size() - start - lanes;
    const Index whole = room < 0 ? 0 : std::min(room / lines.inner + 1, lines.length);
    Leaders leaders{broadcast(std::numeric_limits<std::int32_t>::min()), broadcast(0)};
    std::int32_t step = 0;
    for (; step < whole; ++step)
      leaders.meet(load_ranks(source + step * lines.inner, Full{}, flip), broadcast(step));
    for (; step < lines.length; ++step)
      leaders.meet(load_ranks(source + step * lines.inner, count, flip), broadcast(step));
    store_places(search, first, leaders.places, count);
    first += count;
  }
}

/// Spreads each contiguous line over the lanes. A vector of lines shares the trees of shuffles that find
/// first their best ranks, and then the first places of those.
template <class T>
void search_rows(const ArgSearch& search, Index first, Index last) {
  const Index length = search.lines.length;
  const Ints flip = broadcast(search.flip);
  const Ints lowest = broadcast(std::numeric_limits<std::int32_t>::min());
  const Ints end = broadcast(static_cast<std::int32_t>(length));
  for (; first < last; first += lanes) {
    const auto rows = static_cast<int>(std::min<Index>(last - first, lanes));
    Leaders leaders[lanes];
    Ints each[lanes];
    for (int row = 0; row < lanes; ++row) {
      Leaders found{lowest, lane_numbers()};
      const T* source = static_cast<const T*>(search.input) + (first + std::min(row, rows - 1)) * length;
      for_each_vector(row < rows ? length : 0, [&](Index at, auto count) {
        const Ints places = lane_numbers() + broadcast(static_cast<std::int32_t>(at));
        const Ints ranks = load_ranks(source + at, count, flip);
        found.meet(std::is_same_v<decltype(count), Full> ? ranks : select(places < end, ranks, lowest),
                   places);
      });
      leaders[row] = found;
      each[row] = found.ranks;
    }
    std::int32_t best[lanes];
    store(best, fold_each(each, [](auto a, auto b) { return max(a, b); }));
    for (int row = 0; row < lanes; ++row)
      each[row] = select(leaders[row].ranks == broadcast(best[row]), leaders[row].places, end);
    store_places(search, first, fold_each(each, [](auto a, auto b) { return min(a, b); }), rows);
  }
}

/// For rows that would leave most lanes idle. Their ranks are turned, so that each lane has a row.
template <class T>
void search_tiny_rows(const ArgSearch& search, Index first, Index last) {
  constexpr Index batch = 4 * max_lanes;
  const Index length = search.lines.length;
  const Ints flip = broadcast(search.flip);
  std::int32_t ranks[batch * ArgSearch::tiny_row];
  std::int32_t turned[ArgSearch::tiny_row][batch] = {};
  for (; first < last; first += batch) {
    const Index rows = std::min(batch, last - first);
    const T* const source = static_cast<const T*>(search.input) + first * length;
    for_each_vector(rows * length,
                    [&](Index at, auto count) { store(ranks + at, load_ranks(source + at, count, flip)); });
    for (Index step = 0; step < length; ++step) {
      for (Index row = 0; row < rows; ++row) turned[step][row] = ranks[row * length + step];
    }
    for (Index row = 0; row < rows; row += lanes) {
      Leaders leaders{load(turned[0] + row), broadcast(0)};
      for (std::int32_t step = 1; step < length; ++step)
        leaders.meet(load(turned[step] + row), broadcast(step));
      store_places(search, first + row, leaders.places, static_cast<int>(std::min<Index>(rows - row, lanes)));
    }
  }
}

/// For many short rows of narrow integers, such as the class scores of each pixel. A key holds the rank
/// above the complement of the place, so one maximum finds both, and a vector of rows shares one tree of
/// shuffles.
template <class T>
void search_short_rows(const ArgSearch& search, Index first, Index last) {
  constexpr int place_bits = 16;
  constexpr std::int32_t place_mask = (1 << place_bits) - 1;
  const Index length = search.lines.length;
  const Ints lowest = broadcast(std::numeric_limits<std::int32_t>::min());
  const Ints complement = broadcast((search.flip & ~place_mask) | place_mask);
  // A row shorter than a vector is read together with the start of the next, so the last rows are left out.
  const Index end = std::min(last, search.lines.outer - (length < lanes ? lanes : 0));
  for (; first + lanes <= end; first += lanes) {
    const T* rows = static_cast<const T*>(search.input) + first * length;
    Ints keys[lanes];
    const auto read = [&](Index at, const auto& update) {
      const Ints pattern = (lane_numbers() + broadcast(static_cast<std::int32_t>(at))) ^ complement;
      const T* source = rows + at;
      WEFT_UNROLL
      for (int row = 0; row < lanes; ++row, source += length)
        update(keys[row], (load(source) << place_bits) ^ pattern);
    };
    read(0, [](auto& best, auto key) { best = key; });
    for (Index at = lanes; at < length; at += lanes)
      read(std::min(at, length - lanes), [](auto& best, auto key) { best = max(best, key); });
    if (length < lanes) {
      const auto inside = lane_numbers() < broadcast(static_cast<std::int32_t>(length));
      WEFT_UNROLL
      for (Ints& key : keys) key = select(inside, key, lowest);
    }
    const Ints best = fold_each(keys, [](auto a, auto b) { return max(a, b); });
    store_places(search, first, ~best & broadcast(place_mask), lanes);
  }
  search_rows<T>(search, first, last);
}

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

/// Spreads each contiguous line over the lanes.
template <class T>
void search_rows(const ArgSearch& search, Index first, Index last) {
  const Index length = search.lines.length;
  const Ints flip = broadcast(search.flip);
  const Ints lowest = broadcast(std::numeric_limits<std::int32_t>::min());
  const Ints end = broadcast(static_cast<std::int32_t>(length));
  for (Index line = first; line < last; ++line) {
    const T* source = static_cast<const T*>(search.input) + line * length;
    Leaders leaders{lowest, lane_numbers()};
    for_each_vector(length, [&](Index at, auto count) {
      const Ints places = lane_numbers() + broadcast(static_cast<std::int32_t>(at));
      const Ints ranks = load_ranks(source + at, count, flip);
      leaders.meet(std::is_same_v<decltype(count), Full> ? ranks : select(places < end, ranks, lowest),
                   places);
    });
    search.store(line,
                 min_of(select(leaders.ranks == broadcast(max_of(leaders.ranks)), leaders.places, end)));
  }
}

/// Turns `2 * Distance` vectors into one, whose lane `i` is the largest lane of vector `i`.
template <int Distance = lanes / 2>
WEFT_INLINE Ints largest_of_each(Ints (&vectors)[lanes]) {
  if constexpr (Distance > 0) {
    const auto low = (lane_numbers() & broadcast(Distance)) == broadcast(0);
    WEFT_UNROLL
    for (int index = 0; index < Distance; ++index) {
      const Ints front = vectors[index];
      const Ints back = vectors[index + Distance];
      vectors[index] = max(select(low, front, back), swap_lanes<Distance>(select(low, back, front)));
    }
    return largest_of_each<Distance / 2>(vectors);
  } else {
    return vectors[0];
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
    store_places(search, first, ~largest_of_each(keys) & broadcast(place_mask), lanes);
  }
  search_rows<T>(search, first, last);
}

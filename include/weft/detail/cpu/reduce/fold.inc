// Folds boxes of elements in float lanes. See fold.hpp.

/// Independent accumulators, which hide the latency of an addition.
inline constexpr int fold_tile = 4;
inline constexpr int fold_accumulators = fold_tile * lanes;

/// The steps of one kind of fold on one element type.
template <Fold Kind, class T>
struct Folding {
  /// Sums and extremes take the zero point off once, at the end.
  static constexpr bool centers_terms = std::integral<T> && (Kind == Fold::norm || Kind == Fold::product);

  WEFT_INLINE static Floats identity() { return broadcast(identity_of(Kind)); }

  template <class Count>
  WEFT_INLINE static Floats term(const FoldJob& job, const T* source, Count count) {
    Floats values = load_floats(source, count);
    if constexpr (centers_terms) values = (values - broadcast(job.zero_point)) * broadcast(job.term_scale);
    return Kind == Fold::norm ? values * values : values;
  }

  WEFT_INLINE static Floats combine(Floats folded, Floats term) {
    if constexpr (Kind == Fold::min || Kind == Fold::max) {
      const Floats extreme = Kind == Fold::min ? min(term, folded) : max(term, folded);
      return std::integral<T> ? extreme : select(term == term, extreme, term);
    } else {
      return Kind == Fold::product ? folded * term : folded + term;
    }
  }

  /// What to take from a fold of stored values to get that of the terms.
  static float excess(const FoldJob& job, const Box& box) {
    if constexpr (centers_terms) return 0;
    return job.zero_point * static_cast<float>(Kind == Fold::sum ? box.size() : 1);
  }

  WEFT_INLINE static Floats combine_all(const Floats (&folded)[fold_tile]) {
    return combine(combine(folded[0], folded[1]), combine(folded[2], folded[3]));
  }

  WEFT_INLINE static Floats finish(const FoldJob& job, const Box& box, Floats folded) {
    return clamp((folded - broadcast(excess(job, box))) * broadcast(job.scale), broadcast(job.activation.min),
                 broadcast(job.activation.max));
  }

  /// The first `count` terms, and then the identity. The load is whole unless the input ends.
  WEFT_INLINE static Floats first_terms(const FoldJob& job, const T* source, int count) {
    const bool has_room = static_cast<const T*>(job.input) + job.input_size - source >= lanes;
    return fill_after(has_room ? term(job, source, Full{}) : term(job, source, count), count, identity());
  }
};

/// Folds `fold_tile` vectors of neighbouring boxes.
template <Fold Kind, class T, class Count>
WEFT_INLINE void fold_vectors(const FoldJob& job, const Box& box, const T* const (&corners)[fold_tile],
                              Count count, Floats (&folded)[fold_tile]) {
  using Steps = Folding<Kind, T>;
  WEFT_UNROLL
  for (Floats& vector : folded) vector = Steps::identity();
  for (Index plane = 0; plane < box.counts[0]; ++plane) {
    for (Index row = 0; row < box.counts[1]; ++row) {
      Index at = plane * box.strides[0] + row * box.strides[1];
      for (Index column = 0; column < box.counts[2]; ++column, at += box.strides[2]) {
        WEFT_UNROLL
        for (int slot = 0; slot < fold_tile; ++slot)
          folded[slot] = Steps::combine(folded[slot], Steps::term(job, corners[slot] + at, count));
      }
    }
  }
}

/// Gives each lane a box of its own. The last vector of a group overlaps the one before it, and a group
/// narrower than a vector reads on into the input where it can, so loads are seldom partial.
template <Fold Kind, class T>
void fold_across(const FoldBoxes& boxes, const FoldJob& job, float* target) {
  const Box box = boxes.box;
  const Index width = boxes.width;
  const int count = static_cast<int>(std::min<Index>(width, lanes));
  const Index reach = box.reach() + lanes - 1;
  const T* group = static_cast<const T*>(job.input) + boxes.corner;
  const T* const end = static_cast<const T*>(job.input) + job.input_size;
  Index column = 0;
  for (Index groups_left = boxes.groups; groups_left > 0;) {
    const T* corners[fold_tile];
    float* targets[fold_tile];
    WEFT_UNROLL
    for (int slot = 0; slot < fold_tile; ++slot) {  // once no vector is left, the last one repeats
      corners[slot] = group + column;
      targets[slot] = target + column;
      if (column + count < width) {
        column = std::min(column + lanes, width - lanes);
      } else if (--groups_left > 0) {
        column = 0;
        group += boxes.step;
        target += width;
      }
    }
    Floats folded[fold_tile];
    if (end - corners[fold_tile - 1] >= reach) {
      fold_vectors<Kind>(job, box, corners, Full{}, folded);
    } else {
      fold_vectors<Kind>(job, box, corners, count, folded);
    }
    WEFT_UNROLL
    for (int slot = 0; slot < fold_tile; ++slot)
      store_first(targets[slot], Folding<Kind, T>::finish(job, box, folded[slot]), count);
  }
}

/// Adds some terms, `stride` apart, to the partial results of `width` neighbouring boxes. The last vector
/// overlaps the boxes before it.
template <Fold Kind, int Terms, class T>
WEFT_INLINE void fold_layer(const FoldJob& job, const T* source, Index stride, Index width, Floats* partial) {
  using Steps = Folding<Kind, T>;
  constexpr Index least_lead = 4096;
  const Index lead = round_up(least_lead, Terms * stride * Index{sizeof(T)});
  for (Index next = 0; next < width; next += lanes, ++partial) {
    const T* const column = source + std::min(next, width - lanes);
    if constexpr (std::integral<T> && Kind == Fold::sum) {
      Ints sum = load(column);
      WEFT_UNROLL
      for (int term = 1; term < Terms; ++term) sum = sum + load(column + term * stride);
      *partial = *partial + to_floats(sum);
    } else {
      Floats folded = *partial;
      WEFT_UNROLL
      for (int term = 0; term < Terms; ++term)
        folded = Steps::combine(folded, Steps::term(job, column + term * stride, Full{}));
      *partial = folded;
    }
    if (next * sizeof(T) % cache_line != 0) continue;
    WEFT_UNROLL
    for (int term = 0; term < Terms; ++term) prefetch_ahead(column + term * stride, lead);
  }
}

/// As `fold_across`, and with the same results, for wide groups of many terms. Going down whole columns would
/// take a few bytes from each of many pages. This goes along a few rows at a time, which memory serves
/// faster.
template <Fold Kind, class T>
WEFT_FLATTEN void fold_in_layers(const FoldBoxes& boxes, const FoldJob& job, float* target) {
  constexpr Index widest = 1024;
  constexpr int layer = sizeof(T) == 1 ? 8 : 4;
  const Box box = boxes.box;
  const Index stride = box.strides[2];
  Floats partial[widest / lanes];
  for (Index first = 0; first < boxes.width; first += widest) {
    const Index width = std::min(widest, boxes.width - first);
    for (Index at = 0; at < width; at += lanes) partial[at / lanes] = Folding<Kind, T>::identity();
    for (Index stretch = 0; stretch < box.size(); stretch += box.counts[2]) {
      const T* const source = static_cast<const T*>(job.input) + boxes.corner + first + box.offset(stretch);
      Index term = 0;
      for (; term + layer <= box.counts[2]; term += layer)
        fold_layer<Kind, layer>(job, source + term * stride, stride, width, partial);
      for (; term < box.counts[2]; ++term)
        fold_layer<Kind, 1>(job, source + term * stride, stride, width, partial);
    }
    for (Index at = 0; at < width; at += lanes)
      store(target + first + std::min(at, width - lanes),
            Folding<Kind, T>::finish(job, box, partial[at / lanes]));
  }
}

/// Folds a box whose innermost stretch is `length` contiguous elements. Its vectors start `period` elements
/// apart, so lane `i` of the result holds the elements at `i` in each period.
template <Fold Kind, class T, class Period>
WEFT_INLINE Floats fold_periods(const FoldJob& job, const Box& box, const T* corner, Index length,
                                Period period) {
  using Steps = Folding<Kind, T>;
  Floats folded[fold_tile] = {Steps::identity(), Steps::identity(), Steps::identity(), Steps::identity()};
  for (Index plane = 0; plane < box.counts[0]; ++plane) {
    for (Index row = 0; row < box.counts[1]; ++row) {
      const T* const stretch = corner + plane * box.strides[0] + row * box.strides[1];
      Index at = 0;
      for (; at + (fold_tile - 1) * period + lanes <= length; at += fold_tile * period) {
        WEFT_UNROLL
        for (int slot = 0; slot < fold_tile; ++slot) {
          const T* const source = stretch + at + slot * period;
          folded[slot] = Steps::combine(folded[slot], Steps::term(job, source, Full{}));
          if (slot * lanes * sizeof(T) % cache_line == 0) prefetch_ahead(source);
        }
      }
      for (; at < length; at += period) {
        const auto count = static_cast<int>(std::min<Index>(length - at, lanes));
        folded[0] = Steps::combine(folded[0], Steps::first_terms(job, stretch + at, count));
      }
    }
  }
  return Steps::combine_all(folded);
}

/// Folds `lanes` short rows side by side, which hides the latency of each. Those past `rows` repeat the last.
template <Fold Kind, class T>
WEFT_INLINE void fold_short_rows(const FoldJob& job, const T* corner, Index step, int rows, Index length,
                                 Ints (&each)[lanes]) {
  using Steps = Folding<Kind, T>;
  const Index whole = (length - 1) / lanes * lanes;
  const T* starts[lanes];
  Floats folded[lanes];
  WEFT_UNROLL
  for (int row = 0; row < lanes; ++row) {
    starts[row] = corner + std::min(row, rows - 1) * step;
    folded[row] = Steps::first_terms(job, starts[row] + whole, static_cast<int>(length - whole));
  }
  const T* upcoming = corner;
  for (Index at = 0; at < whole; at += lanes) {
    WEFT_UNROLL
    for (int row = 0; row < lanes; ++row, upcoming += lanes) {
      folded[row] = Steps::combine(folded[row], Steps::term(job, starts[row] + at, Full{}));
      if (row * lanes * sizeof(T) % cache_line == 0) prefetch_ahead(upcoming, 4096);
    }
  }
  WEFT_UNROLL
  for (int row = 0; row < lanes; ++row) each[row] = as_ints(folded[row]);
}

/// Spreads each box over the lanes, for groups of one box whose innermost stretch is contiguous.
template <Fold Kind, class T>
void fold_along(const FoldBoxes& boxes, const FoldJob& shared_job, float* target) {
  using Steps = Folding<Kind, T>;
  const FoldJob job = shared_job;  // a local copy stays in registers
  const Box box = boxes.box;
  const Index length = box.counts[2];
  constexpr Index longest_short_row = 128;
  const bool is_short = box.size() == length && length <= longest_short_row;
  const auto combine = [](auto a, auto b) { return as_ints(Steps::combine(as_floats(a), as_floats(b))); };
  for (Index first = 0; first < boxes.groups; first += lanes) {
    const auto groups = static_cast<int>(std::min<Index>(boxes.groups - first, lanes));
    Ints each[lanes];
    const T* const corner = static_cast<const T*>(job.input) + boxes.corner + first * boxes.step;
    if (is_short) {
      fold_short_rows<Kind>(job, corner, boxes.step, groups, length, each);
    } else {
      for (int group = 0; group < groups; ++group) {
        each[group] = as_ints(fold_periods<Kind>(job, box, corner + group * boxes.step, length,
                                                 std::integral_constant<Index, lanes>{}));
      }
      for (int group = groups; group < lanes; ++group) each[group] = each[0];
    }
    store_first(target + first, Steps::finish(job, box, as_floats(fold_each(each, combine))), groups);
  }
}

/// For a few boxes that interleave, as the channels of an image do. A vector takes as many pixels as fit it.
template <Fold Kind, class T>
void fold_abreast(const FoldBoxes& boxes, const FoldJob& job, float* target) {
  using Steps = Folding<Kind, T>;
  const Box box = boxes.box;
  const Index width = boxes.width;
  const Index pixels = std::max<Index>(lanes / width, 1);
  float spilled[2 * lanes] = {};
  for (Index group = 0; group < boxes.groups; ++group) {
    const T* const corner = static_cast<const T*>(job.input) + boxes.corner + group * boxes.step;
    for (Index column = 0; column < width; column += lanes) {
      Floats folded =
          fold_periods<Kind>(job, box, corner + column, box.counts[2] * width - column, pixels * width);
      store(spilled, folded);
      for (Index pixel = 1; pixel < pixels; ++pixel)
        folded = Steps::combine(folded, load(spilled + pixel * width));
      store_first(target + group * width + column, Steps::finish(job, box, folded),
                  static_cast<int>(std::min<Index>(width - column, lanes)));
    }
  }
}

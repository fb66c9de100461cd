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
  const Floats excess = broadcast(Folding<Kind, T>::excess(job, box));
  const Floats scale = broadcast(job.scale);
  const Floats low = broadcast(job.activation.min);
  const Floats high = broadcast(job.activation.max);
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
      store_first(targets[slot], clamp((folded[slot] - excess) * scale, low, high), count);
  }
}

/// Spreads each box over the lanes, for groups of one box whose innermost run is contiguous.
template <Fold Kind, class T>
void fold_along(const FoldBoxes& boxes, const FoldJob& job, float* target) {
  using Steps = Folding<Kind, T>;
  const Box box = boxes.box;
  const float excess = Steps::excess(job, box);
  const auto combine = [](auto left, auto right) { return Steps::combine(left, right); };
  for (Index group = 0; group < boxes.groups; ++group) {
    const T* corner = static_cast<const T*>(job.input) + boxes.corner + group * boxes.step;
    Floats folded[fold_tile] = {Steps::identity(), Steps::identity(), Steps::identity(), Steps::identity()};
    for (Index plane = 0; plane < box.counts[0]; ++plane) {
      for (Index row = 0; row < box.counts[1]; ++row) {
        const T* run = corner + plane * box.strides[0] + row * box.strides[1];
        Index left = box.counts[2];
        for (; left >= fold_tile * lanes; left -= fold_tile * lanes, run += fold_tile * lanes) {
          WEFT_UNROLL
          for (int slot = 0; slot < fold_tile; ++slot) {
            folded[slot] = Steps::combine(folded[slot], Steps::term(job, run + slot * lanes, Full{}));
            if (slot * lanes * sizeof(T) % cache_line == 0) prefetch_ahead(run + slot * lanes);
          }
        }
        for_each_vector(left, [&](Index at, auto count) {
          folded[0] = Steps::combine(folded[0],
                                     fill_after(Steps::term(job, run + at, count), count, Steps::identity()));
        });
      }
    }
    const Floats all =
        Steps::combine(Steps::combine(folded[0], folded[1]), Steps::combine(folded[2], folded[3]));
    target[group] = job.activation((fold_lanes(all, combine) - excess) * job.scale);
  }
}

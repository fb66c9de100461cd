// The two passes of `RowPooler`. Both are written on a `Holder` type, which says what a vector holds.

/// Floats, for any fold of any type.
template <Fold Kind, class T>
class RealLanes {
 public:
  using Stored = T;
  using Held = float;
  static constexpr int width = lanes;

  WEFT_INLINE explicit RealLanes(const PoolingFinish& finish)
      : excess_(broadcast(finish.excess)),
        scale_(broadcast(finish.scale)),
        low_(broadcast(finish.activation.min)),
        high_(broadcast(finish.activation.max)),
        round_(finish.rounding) {}

  template <class Element, class Count>
  WEFT_INLINE static Floats read(const Element* source, Count count) {
    return load_floats(source, count);
  }
  WEFT_INLINE static Floats combine(Floats a, Floats b) { return Folding<Kind, T>::combine(a, b); }
  WEFT_INLINE static void hold(float* target, Floats folded) { store(target, folded); }

  template <class Count>
  WEFT_INLINE void write(T* target, Floats folded, Count count) const {
    if constexpr (std::integral<T>) {
      store(target, round_((folded - excess_) * scale_), count);
    } else {
      store(target, clamp(Kind == Fold::max ? folded : folded * scale_, low_, high_), count);
    }
  }

 private:
  Floats excess_;
  Floats scale_;
  Floats low_;
  Floats high_;
  VectorRounding round_;
};

/// Bytes as they are stored, four times as many, for a maximum that keeps its input's scale.
template <class T>
struct ByteLanes {
  using Stored = T;
  using Held = T;
  static constexpr int width = sizeof(Ints);

  explicit ByteLanes(const PoolingFinish& /*finish*/) {}

  WEFT_INLINE static Ints read(const T* source, Full /*count*/) {
    return load_spans<width>(reinterpret_cast<const std::byte*>(source), 0);
  }
  WEFT_INLINE static Ints read(const T* source, int count) {
    std::array<T, width> bytes{};
    copy_short<width / 2>(bytes.data(), source, count);
    return read(bytes.data(), Full{});
  }
  WEFT_INLINE static Ints combine(Ints a, Ints b) { return max_words<T>(a, b); }
  WEFT_INLINE static void hold(T* target, Ints folded) {
    store_bytes(reinterpret_cast<std::byte*>(target), folded);
  }

  WEFT_INLINE void write(T* target, Ints folded, Full /*count*/) const { hold(target, folded); }
  WEFT_INLINE void write(T* target, Ints folded, int count) const {
    store_first_bytes<width>(target, folded, count);
  }
};

template <class Holder, class Element, class Taps, class Count>
WEFT_INLINE auto fold_taps(const Element* source, Taps taps, Index tap_step, Count count) {
  auto folded = Holder::read(source, count);
  Index tap = 1;
  for (; tap + 1 < Index{taps}; tap += 2) {
    folded = Holder::combine(folded, Holder::combine(Holder::read(source + tap * tap_step, count),
                                                     Holder::read(source + (tap + 1) * tap_step, count)));
  }
  if (tap < Index{taps}) folded = Holder::combine(folded, Holder::read(source + tap * tap_step, count));
  return folded;
}

/// Calls `body(taps)`, with a constant for the usual windows.
template <class Body>
WEFT_INLINE void with_taps(Index taps, const Body& body) {
  if (taps == 2) return body(std::integral_constant<Index, 2>{});
  if (taps == 3) return body(std::integral_constant<Index, 3>{});
  body(taps);
}

/// From the input to the buffer, which has room for a last whole vector.
template <class Holder>
WEFT_FLATTEN void pool_down(const PoolingPass& shared_pass) {
  const PoolingPass pass = shared_pass;  // a local copy stays in registers
  const auto* const source = static_cast<const typename Holder::Stored*>(pass.source);
  auto* const target = static_cast<typename Holder::Held*>(pass.target);
  Index at = 0;
  with_taps(pass.taps, [&](auto taps) {
    for (; at + Holder::width <= pass.width; at += Holder::width)
      Holder::hold(target + at, fold_taps<Holder>(source + at, taps, pass.tap_step, Full{}));
  });
  if (at == pass.width) return;
  if (at > 0) {  // the last vector overlaps the one before it
    at = pass.width - Holder::width;
    return Holder::hold(target + at, fold_taps<Holder>(source + at, pass.taps, pass.tap_step, Full{}));
  }
  Holder::hold(target, fold_taps<Holder>(source, pass.taps, pass.tap_step, static_cast<int>(pass.width)));
}

/// From the buffer to the output. Vectors run on past a group's end, and the next group overwrites the
/// excess.
template <class Holder>
WEFT_FLATTEN void pool_across(const PoolingPass& shared_pass, const PoolingFinish& finish) {
  const PoolingPass pass = shared_pass;
  const Holder writer(finish);
  const auto* const source = static_cast<const typename Holder::Held*>(pass.source);
  auto* const target = static_cast<typename Holder::Stored*>(pass.target);
  with_taps(pass.taps, [&](auto taps) {
    for (Index group = 0; group < pass.groups; ++group) {
      for (Index at = 0; at < pass.width; at += Holder::width) {
        const auto folded = fold_taps<Holder>(source + group * pass.step + at, taps, pass.tap_step, Full{});
        const Index position = group * pass.width + at;
        if (position + Holder::width <= pass.room) {
          writer.write(target + position, folded, Full{});
        } else {
          writer.write(target + position, folded, static_cast<int>(pass.room - position));
        }
      }
    }
  });
}

// The passes by names that `WEFT_FOR_TARGET` can give.
template <Fold Kind, class T>
inline constexpr auto pool_reals_down = pool_down<RealLanes<Kind, T>>;
template <Fold Kind, class T>
inline constexpr auto pool_reals_across = pool_across<RealLanes<Kind, T>>;
template <class T>
inline constexpr auto pool_bytes_down = pool_down<ByteLanes<T>>;
template <class T>
inline constexpr auto pool_bytes_across = pool_across<ByteLanes<T>>;

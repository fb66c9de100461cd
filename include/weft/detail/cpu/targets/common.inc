// The part of the vector interface that every instruction set builds the same way.

template <class T>
WEFT_INLINE auto load(const T* source, Full /*count*/) {
  return load(source);
}

template <class T, class Vector>
WEFT_INLINE void store(T* target, Vector values, Full /*count*/) {
  store(target, values);
}

WEFT_INLINE Floats to_floats(Floats values) { return values; }

template <class T, class Count = Full>
WEFT_INLINE Floats load_floats(const T* source, Count count = {}) {
  return to_floats(load(source, count));
}

/// Asks for the memory that a streaming loop will reach soon. It may lie past the tensor, and is not read.
WEFT_INLINE void prefetch_ahead(const void* address, Index bytes = 2048) {
  WEFT_PREFETCH(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + bytes));
}

/// Calls `body(offset, Full{})` for each whole vector of `size` elements, then `body(offset, count)` for any
/// rest.
template <class Body>
WEFT_INLINE void for_each_vector(Index size, const Body& body) {
  Index offset = 0;
  for (; offset + lanes <= size; offset += lanes) body(offset, Full{});
  if (offset < size) body(offset, static_cast<int>(size - offset));
}

/// x86 returns the second operand when either is NaN, and NEON the NaN.
WEFT_INLINE Floats clamp(Floats values, Floats low, Floats high) { return min(high, max(low, values)); }

/// Combines all lanes, as a tree.
template <int Distance = lanes / 2, class Vector, class Combine>
WEFT_INLINE auto fold_lanes(Vector values, const Combine& combine) {
  if constexpr (Distance > 0) {
    return fold_lanes<Distance / 2>(combine(values, swap_lanes<Distance>(values)), combine);
  } else {
    return first_lane(values);
  }
}

template <class Vector>
WEFT_INLINE auto sum_of(Vector values) {
  return fold_lanes(values, [](auto a, auto b) { return a + b; });
}

template <class Vector>
WEFT_INLINE auto max_of(Vector values) {
  return fold_lanes(values, [](auto a, auto b) { return max(a, b); });
}

template <class Vector>
WEFT_INLINE auto min_of(Vector values) {
  return fold_lanes(values, [](auto a, auto b) { return min(a, b); });
}

/// `Rounding`, for steps that are not NaN.
struct VectorRounding {
  Floats low;
  Floats high;
  Ints zero_point;

  WEFT_INLINE explicit VectorRounding(const Rounding& rounding)
      : low(broadcast(rounding.min)),
        high(broadcast(rounding.max)),
        zero_point(broadcast(rounding.zero_point)) {}

  WEFT_INLINE Ints operator()(Floats steps) const {
    return round_to_ints(clamp(steps, low, high)) + zero_point;
  }
};

// The vector interface in standard C++. A vector is four values, and each word spells out all four, which
// compilers turn into one instruction wherever the processor has it. A mask is `Ints` of all ones or zeros.

inline constexpr int lanes = 4;
inline constexpr int registers = 16;

template <class T>
struct Lanes {
  T lane[lanes];
};
using Floats = Lanes<float>;
using Ints = Lanes<std::int32_t>;

/// The vector whose lane `i` is `value(i)`.
template <class T, class Value>
inline Lanes<T> each_lane(const Value& value) {
  return {{static_cast<T>(value(0)), static_cast<T>(value(1)), static_cast<T>(value(2)),
           static_cast<T>(value(3))}};
}

/// Integers are added and multiplied without a sign, so that they wrap as they do in a vector.
inline std::uint32_t operand(std::int32_t value) { return static_cast<std::uint32_t>(value); }
inline float operand(float value) { return value; }

#define WEFT_ARITHMETIC(op)                                                                  \
  template <class T>                                                                         \
  inline Lanes<T> operator op(Lanes<T> a, Lanes<T> b) {                                      \
    return each_lane<T>([&](int at) { return operand(a.lane[at]) op operand(b.lane[at]); }); \
  }
#define WEFT_COMPARISON(op)                                                                    \
  template <class T>                                                                           \
  inline Ints operator op(Lanes<T> a, Lanes<T> b) {                                            \
    return each_lane<std::int32_t>([&](int at) { return a.lane[at] op b.lane[at] ? -1 : 0; }); \
  }
WEFT_ARITHMETIC(+)
WEFT_ARITHMETIC(-)
WEFT_ARITHMETIC(*)
WEFT_ARITHMETIC(/)
WEFT_ARITHMETIC(&)
WEFT_ARITHMETIC(|)
WEFT_ARITHMETIC(^)
WEFT_COMPARISON(==)
WEFT_COMPARISON(!=)
WEFT_COMPARISON(<)
WEFT_COMPARISON(<=)
WEFT_COMPARISON(>)
WEFT_COMPARISON(>=)
#undef WEFT_ARITHMETIC
#undef WEFT_COMPARISON

template <class T>
inline Lanes<T> operator-(Lanes<T> values) {
  return each_lane<T>([&](int at) { return -operand(values.lane[at]); });
}
inline Ints operator~(Ints values) {
  return each_lane<std::int32_t>([&](int at) { return ~values.lane[at]; });
}
inline Ints operator<<(Ints values, int bits) {
  return each_lane<std::int32_t>([&](int at) { return values.lane[at] << bits; });
}
inline Ints operator>>(Ints values, int bits) {
  return each_lane<std::int32_t>([&](int at) { return values.lane[at] >> bits; });
}
inline Ints& operator+=(Ints& a, Ints b) { return a = a + b; }
inline Ints& operator-=(Ints& a, Ints b) { return a = a - b; }

inline Floats broadcast(float value) { return {{value, value, value, value}}; }
inline Ints broadcast(std::int32_t value) { return {{value, value, value, value}}; }

inline Floats as_floats(Ints bits) { return std::bit_cast<Floats>(bits); }
inline Ints as_ints(Floats values) { return std::bit_cast<Ints>(values); }
inline Floats to_floats(Ints values) {
  return each_lane<float>([&](int at) { return values.lane[at]; });
}

/// A value that no int32 holds, or a NaN, gives the lowest one.
inline Ints truncate_to_ints(Floats values) {
  return each_lane<std::int32_t>(
      [&](int at) { return std::abs(values.lane[at]) < 0x1p31F ? values.lane[at] : -0x1p31F; });
}
inline Ints round_to_ints(Floats values) {
  return truncate_to_ints(each_lane<float>([&](int at) { return std::nearbyint(values.lane[at]); }));
}

template <class T>
inline Lanes<T> select(Ints mask, Lanes<T> if_set, Lanes<T> if_clear) {
  return each_lane<T>([&](int at) { return mask.lane[at] != 0 ? if_set.lane[at] : if_clear.lane[at]; });
}
template <class T>
inline Lanes<T> min(Lanes<T> a, Lanes<T> b) {
  return each_lane<T>([&](int at) { return a.lane[at] < b.lane[at] ? a.lane[at] : b.lane[at]; });
}
template <class T>
inline Lanes<T> max(Lanes<T> a, Lanes<T> b) {
  return each_lane<T>([&](int at) { return a.lane[at] > b.lane[at] ? a.lane[at] : b.lane[at]; });
}
inline bool any(Ints mask) { return (mask.lane[0] | mask.lane[1] | mask.lane[2] | mask.lane[3]) != 0; }

inline Floats fma(Floats a, Floats b, Floats c) { return a * b + c; }
inline Floats quotient(Floats a, Floats b) { return a / b; }
inline Floats abs(Floats values) {
  return each_lane<float>([&](int at) { return std::abs(values.lane[at]); });
}
inline Floats sqrt(Floats values) {
  return each_lane<float>([&](int at) { return std::sqrt(values.lane[at]); });
}
inline Ints shift_right(Ints values, int bits) { return values >> bits; }

inline Ints multiply_fraction(Ints values, std::int32_t fraction) {
  return each_lane<std::int32_t>(
      [&](int at) { return (std::int64_t{values.lane[at]} * fraction + (1 << 30)) >> 31; });
}

inline Ints gather(const std::int16_t* table, Ints indices) {
  return each_lane<std::int32_t>([&](int at) { return table[indices.lane[at]]; });
}

template <class T>
inline T first_lane(Lanes<T> values) {
  return values.lane[0];
}

template <int Distance, class T>
inline Lanes<T> swap_lanes(Lanes<T> values) {
  return each_lane<T>([&](int at) { return values.lane[at ^ Distance]; });
}

// Memory goes through `memcpy`, since kernels also load the bytes of other types as int32s, at any address.
template <class T>
inline auto load(const T* source) {
  const auto stored = load_unaligned<Lanes<T>>(source);
  return each_lane<std::conditional_t<std::integral<T>, std::int32_t, float>>(
      [&](int at) { return stored.lane[at]; });
}

template <class T, class Lane>
inline void store(T* target, Lanes<Lane> values) {
  if constexpr (std::integral<T> && sizeof(T) < sizeof(Lane)) {
    values =
        max(min(values, broadcast(std::int32_t{range_of<T>.max})), broadcast(std::int32_t{range_of<T>.min}));
  }
  const Lanes<T> narrow = each_lane<T>([&](int at) { return values.lane[at]; });
  std::memcpy(static_cast<void*>(target), &narrow, sizeof(narrow));
}

#include "weft/detail/cpu/targets/parts/unmasked_tails.inc"

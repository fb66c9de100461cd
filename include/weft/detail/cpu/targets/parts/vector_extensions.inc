// The part of the vector interface that the compiler's own vector types provide, given `lanes`.

using Floats = float __attribute__((vector_size(4 * lanes)));
using Ints = std::int32_t __attribute__((vector_size(4 * lanes)));

WEFT_INLINE Floats as_floats(Ints bits) { return Floats(bits); }
WEFT_INLINE Ints as_ints(Floats values) { return Ints(values); }
WEFT_INLINE Floats to_floats(Ints values) { return __builtin_convertvector(values, Floats); }
WEFT_INLINE Floats quotient(Floats a, Floats b) { return a / b; }
WEFT_INLINE Floats abs(Floats values) { return as_floats(as_ints(values) & 0x7fffffff); }
WEFT_INLINE Floats select(Ints mask, Floats if_set, Floats if_clear) { return mask ? if_set : if_clear; }
WEFT_INLINE Ints select(Ints mask, Ints if_set, Ints if_clear) { return mask ? if_set : if_clear; }
WEFT_INLINE Ints min(Ints a, Ints b) { return a < b ? a : b; }
WEFT_INLINE Ints max(Ints a, Ints b) { return a > b ? a : b; }

template <int Distance, class Vector, int... Lane>
WEFT_INLINE Vector swap_lanes(Vector values, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(values, values, (Lane ^ Distance)...);
}

/// Exchanges each lane with the one whose index differs by the bit `Distance`.
template <int Distance, class Vector>
WEFT_INLINE Vector swap_lanes(Vector values) {
  return swap_lanes<Distance>(values, std::make_integer_sequence<int, lanes>{});
}

WEFT_INLINE float first_lane(Floats values) { return values[0]; }
WEFT_INLINE std::int32_t first_lane(Ints values) { return values[0]; }

WEFT_INLINE Ints shift_right(Ints values, int bits) { return values >> bits; }

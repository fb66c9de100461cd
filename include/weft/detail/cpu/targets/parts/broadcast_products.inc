// The dots of a target in which an input reaches every lane through a broadcast from memory.

struct FloatDot {
  using Input = float;
  using Weight = float;
  using Sum = Floats;
  static constexpr int depth = 1;

  WEFT_INLINE static Floats load_weights(const float* weights) { return load(weights); }
  WEFT_INLINE static Floats load_input(const float* input) { return broadcast(*input); }
  WEFT_INLINE static Floats add(Floats sum, Floats input, Floats weights) { return fma(input, weights, sum); }
};

template <class InputType, class WeightType>
struct IntegerDot {
  using Input = InputType;
  using Weight = WeightType;
  using Sum = Ints;
  static constexpr int depth = 4 / sizeof(Input);

  WEFT_INLINE static Ints load_weights(const Weight* weights) {
    return load(reinterpret_cast<const std::int32_t*>(weights));
  }
  WEFT_INLINE static Ints load_input(const Input* input) {
    return broadcast(load_unaligned<std::int32_t>(input));
  }
};

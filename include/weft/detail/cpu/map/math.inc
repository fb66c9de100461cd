// Each function reduces its argument to a short interval and evaluates a minimax fit there. NaN gives NaN.
// Arguments are clamped so that no intermediate is infinite unless the result is, which keeps results
// sound under -ffast-math. docs/operators.md lists the worst errors.

inline constexpr int mantissa_bits = 23;
inline constexpr int exponent_bias = 127;
/// ln 2 in two parts. The first has so few bits that its product with any exponent is exact.
inline constexpr float ln2_high = 0.693359375F;
inline constexpr float ln2_low = static_cast<float>(std::numbers::ln2 - ln2_high);

/// Coefficients come highest power first.
template <class... Lower>
WEFT_INLINE Floats polynomial(Floats x, float highest, Lower... lower) {
  Floats sum = broadcast(highest);
  ((sum = fma(sum, x, broadcast(lower))), ...);
  return sum;
}

WEFT_INLINE Floats clamp_magnitude(Floats x, float limit) {
  return clamp(x, broadcast(-limit), broadcast(limit));
}

/// For exponents from -126 to 127. The exponent -127 gives 0.
WEFT_INLINE Floats power_of_two(Ints exponent) {
  return as_floats((exponent + broadcast(exponent_bias)) << mantissa_bits);
}

/// e^x as `(1 + fraction) * 2^exponent`.
struct ExpParts {
  Ints exponent;
  Floats fraction;
};

WEFT_INLINE ExpParts exp_parts(Floats x) {
  const Ints exponent = round_to_ints(x * broadcast(std::numbers::log2e_v<float>));
  const Floats whole = to_floats(exponent);
  const Floats rest = fma(whole, broadcast(-ln2_low), fma(whole, broadcast(-ln2_high), x));
  const Floats series =
      polynomial(rest, 0.00138825155F, 0.00836653821F, 0.0416672006F, 0.166665435F, 0.49999997F);
  return {exponent, fma(series, rest * rest, rest)};
}

/// `x * 2^exponent`, for an x near 1, unless the instruction set has its own. The power is applied in halves,
/// so that it cannot overflow early, and the first on the bits, so that -ffast-math cannot join them again.
template <class Vector>
WEFT_INLINE Floats times_power_of_two(Vector x, Ints exponent) {
  const Ints first_half = exponent >> 1;
  return as_floats(as_ints(x) + (first_half << mantissa_bits)) * power_of_two(exponent - first_half);
}

/// Unless the instruction set has its own.
template <class Vector>
WEFT_INLINE Floats inverse_sqrt(Vector x) {
  return quotient(broadcast(1.F), sqrt(x));
}

WEFT_INLINE Floats exp(Floats x) {
  constexpr float past_underflow = -104;
  constexpr float past_overflow = 89;
  const ExpParts parts = exp_parts(clamp(x, broadcast(past_underflow), broadcast(past_overflow)));
  return times_power_of_two(parts.fraction + broadcast(1.F), parts.exponent);
}

/// Where the exponent of e^x is -127, which `power_of_two` turns into 0.
inline constexpr float exp_vanishes = -88;

/// e^(Sign * x) as `mantissa * power`, in fewer steps than `exp_parts` takes and with twice its error. The
/// exponent must lie from -127, which gives 0, to 127.
struct QuickExp {
  Floats mantissa;
  Floats power;
};

template <int Sign>
WEFT_INLINE QuickExp quick_exp(Floats x) {
  constexpr float sign = Sign;
  // Adding this rounds to a whole number, and leaves it in the lowest bits as a biased exponent.
  const Floats rounder = broadcast(0x1.8p23F + exponent_bias);
  const Floats biased = fma(x, broadcast(sign * std::numbers::log2e_v<float>), rounder);
  const Floats whole = abs(biased) - rounder;  // `abs` only keeps -ffast-math from cancelling the two
  const Floats rest = fma(whole, broadcast(-sign * ln2_low), fma(whole, broadcast(-sign * ln2_high), x));
  return {polynomial(rest, sign * 0.00829031505F, 0.0418979824F, sign * 0.166676372F, 0.499991506F,
                     sign * 0.999999702F, 1.F),
          as_floats(as_ints(biased) << mantissa_bits)};
}

/// A faster `exp` for x <= 0, as in a softmax. It gives 0 in place of results below 1e-38.
WEFT_INLINE Floats exp_nonpositive(Floats x) {
  const QuickExp parts = quick_exp<1>(max(broadcast(exp_vanishes), x));
  return parts.mantissa * parts.power;
}

/// e^x - 1 for x <= 0, which keeps its precision near 0.
WEFT_INLINE Floats expm1_nonpositive(Floats x) {
  const ExpParts parts = exp_parts(max(broadcast(exp_vanishes), x));
  const Floats scale = power_of_two(parts.exponent);
  return fma(parts.fraction, scale, scale - broadcast(1.F));
}

/// It gives 0 in place of results that are not normal, where e^-x is about to overflow.
WEFT_INLINE Floats sigmoid(Floats x) {
  constexpr float last_normal = -87.336F;
  const Floats one = broadcast(1.F);
  const QuickExp parts = quick_exp<-1>(min(broadcast(-exp_vanishes), x));
  const Floats result = quotient(one, fma(parts.mantissa, parts.power, one));
  return select(x < broadcast(last_normal), broadcast(0.F), result);
}

/// A ratio of polynomials, which passes 1 soon after tanh has rounded to 1.
WEFT_INLINE Floats tanh(Floats x) {
  constexpr float past_saturation = 12;
  const Floats held = clamp_magnitude(x, past_saturation);
  const Floats square = held * held;
  const Floats above =
      polynomial(square, 1.32429198e-08F, 2.05341329e-05F, 0.00349129278F, 0.133775017F, 1.F);
  const Floats below = polynomial(square, 7.73248775e-07F, 0.000327842491F, 0.0258609231F, 0.46710822F, 1.F);
  return clamp_magnitude(quotient(held * above, below), 1);
}

/// The logarithm of `x * 2^offset`, for an x that is positive, normal and finite.
WEFT_INLINE Floats log_of_normal(Floats x, Floats offset) {
  const Ints exponent = (as_ints(x) - as_ints(broadcast(std::numbers::sqrt2_v<float> / 2))) >> mantissa_bits;
  const Floats rest = as_floats(as_ints(x) - (exponent << mantissa_bits)) - broadcast(1.F);
  const Floats series = polynomial(rest, -0.0762314498F, 0.12905632F, -0.132430121F, 0.141816184F,
                                   -0.166090518F, 0.200019851F, -0.250015855F, 0.333333254F, -0.499999881F);
  return fma(to_floats(exponent) + offset, broadcast(std::numbers::ln2_v<float>),
             fma(series, rest * rest, rest));
}

WEFT_INLINE Floats log(Floats x) {
  using Limits = std::numeric_limits<float>;
  const Floats zero = broadcast(0.F);
  const auto subnormal = x < broadcast(Limits::min());
  const Floats normal = select(subnormal, abs(x) * broadcast(float{1 << mantissa_bits}), x);
  const Floats result = log_of_normal(abs(normal), select(subnormal, broadcast(float{-mantissa_bits}), zero));
  const Floats undefined = select(x == zero, broadcast(-Limits::infinity()), broadcast(Limits::quiet_NaN()));
  return select(x > zero, select(x > broadcast(Limits::max()), x, result), undefined);
}

/// log(1 + e^x). `lost` is what rounding drops from the sum, which is all of the result for x below -17.
WEFT_INLINE Floats softplus(Floats x) {
  const Floats small = exp_nonpositive(-abs(x));
  const Floats sum = broadcast(1.F) + small;
  const Floats lost = small - (sum - broadcast(1.F));
  return max(broadcast(0.F), x) + (log_of_normal(abs(sum), broadcast(0.F)) + quotient(lost, sum));
}

/// The standard normal distribution's share below x: (1 + erf(x / sqrt(2))) / 2.
WEFT_INLINE Floats normal_cdf(Floats x) {
  constexpr float past_underflow = 14;
  const Floats one = broadcast(1.F);
  const Floats magnitude = min(broadcast(past_underflow), abs(x));
  const Floats inverse = quotient(one, fma(magnitude, broadcast(0.25F), one));
  const Floats series = polynomial(inverse, 0.0262956712F, -0.155637473F, 0.302078277F, -0.212750539F,
                                   0.206698358F, 0.0307582691F, 0.104321986F, 0.0984327719F, 0.099802658F);
  const Floats tail = exp_nonpositive(magnitude * magnitude * broadcast(-0.5F)) * (inverse * series);
  return select(x < broadcast(0.F), tail, one - tail);
}

/// Near 0, where the distribution's tail would cancel against 1, it is the Taylor series.
WEFT_INLINE Floats erf(Floats x) {
  constexpr float series_reach = 0.5F;
  const Floats small = clamp_magnitude(x, series_reach);
  const Floats series = polynomial(small * small, -1.F / 1320, 1.F / 216, -1.F / 42, 1.F / 10, -1.F / 3, 1.F);
  const Floats tail = normal_cdf(abs(x) * broadcast(-std::numbers::sqrt2_v<float>));
  const Floats far = fma(tail, broadcast(-2.F), broadcast(1.F));
  return select(abs(x) < broadcast(series_reach),
                small * series * broadcast(2 * std::numbers::inv_sqrtpi_v<float>),
                select(x < broadcast(0.F), -far, far));
}

/// `x * normal_cdf(x)`, in half the steps. The distribution's tail is taken as a polynomial to the power of
/// -8, which is close in absolute terms, though not relative to a tail that is itself below 1e-7.
WEFT_INLINE Floats gelu(Floats x) {
  constexpr float past_saturation = 16;
  const Floats magnitude = min(broadcast(past_saturation), abs(x));
  const Floats root =
      quotient(broadcast(1.F), polynomial(magnitude, 3.20848699e-07F, -1.4025743e-06F, 8.79895288e-06F,
                                          2.17602574e-05F, 0.00027399417F, 0.000909175142F, 0.00946348812F,
                                          0.0488148071F, 0.108762056F, 1.09050775F));
  const Floats square = root * root;
  const Floats fourth = square * square;
  return fma(-magnitude, fourth * fourth, max(broadcast(0.F), x));
}

/// For arguments so large that only the C library has enough digits of pi.
WEFT_COLD inline void sinusoid_of_huge(std::array<float, lanes>& values, bool cosine) {
  for (float& value : values) value = cosine ? std::cos(value) : std::sin(value);
}

/// A cosine is the sine of an argument that is half of a half turn ahead. That half takes one more bit, so
/// its exact range is half as wide.
template <bool Cosine>
WEFT_INLINE Floats sinusoid(Floats x) {
  constexpr float largest_reducible = Cosine ? 8192 : 16384;
  if (any(abs(x) > broadcast(largest_reducible))) {
    std::array<float, lanes> values;
    store(values.data(), x);
    sinusoid_of_huge(values, Cosine);
    return load(values.data());
  }
  const Floats phase = x * broadcast(std::numbers::inv_pi_v<float>);
  const Ints half_turns = round_to_ints(Cosine ? phase + broadcast(0.5F) : phase);
  const Floats whole = Cosine ? to_floats(half_turns) - broadcast(0.5F) : to_floats(half_turns);
  // Pi in parts of 11 bits, whose products with `whole` are exact.
  Floats rest = fma(whole, broadcast(-0x1.92p+1F), x);
  rest = fma(whole, broadcast(-0x1.fb4p-11F), rest);
  rest = fma(whole, broadcast(-0x1.444p-23F), rest);
  rest = fma(whole, broadcast(-0x1.68c234p-38F), rest);
  const Floats square = rest * rest;
  const Floats series = polynomial(square, 2.60497973e-06F, -0.000198092603F, 0.00833306182F, -0.166666597F);
  return as_floats(as_ints(clamp_magnitude(fma(series, square * rest, rest), 1)) ^ (half_turns << 31));
}

WEFT_INLINE Floats sin(Floats x) { return sinusoid<false>(x); }
WEFT_INLINE Floats cos(Floats x) { return sinusoid<true>(x); }

WEFT_INLINE Floats round_to_even(Floats x) {
  return select(abs(x) < broadcast(float{1 << mantissa_bits}), to_floats(round_to_ints(x)), x);
}

WEFT_INLINE Floats floor(Floats x) {
  const Floats whole = to_floats(truncate_to_ints(x));
  const Floats lowered = select(whole > x, whole - broadcast(1.F), whole);
  return select(abs(x) < broadcast(float{1 << mantissa_bits}), lowered, x);
}

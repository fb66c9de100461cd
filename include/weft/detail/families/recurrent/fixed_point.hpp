#pragma once

// The integer arithmetic of the quantised LSTMs. A recurrence feeds its rounding errors back, so each
// step rounds where TFLite's does, and a model gives the results that it was calibrated for.
// "Qn" is a signed number with n integer bits, in 16 or 32 bits.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

#include "weft/core/data_type.hpp"
#include "weft/detail/core/integer_math.hpp"

namespace weft::inline v1::detail::lstm {

template <class Narrow>
constexpr std::int32_t saturate(Index value) {
  return static_cast<std::int32_t>(std::clamp(value, range_of<Narrow>.min, range_of<Narrow>.max));
}

/// `value / 2^bits`, with halves away from zero.
constexpr Index round_shift(Index value, int bits) {
  return bits == 0 ? value : (value + (Index{1} << (bits - 1)) - (value < 0 ? 1 : 0)) >> bits;
}

/// The product of two Q0 numbers of type `Word`, with halves upward.
template <class Word>
constexpr std::int32_t times(Index a, Index b) {
  constexpr int bits = std::numeric_limits<Word>::digits;
  return static_cast<std::int32_t>((a * b + (Index{1} << (bits - 1))) >> bits);
}

/// A positive real factor: `multiplier * 2^(left - right - 31)`. One of the shifts is 0.
struct FixedScale {
  /// Operands saturate here, shift included, so that results can be added without overflow.
  static constexpr int operand_bits = 30;
  static constexpr int wide_operand_bits = 47;

  std::int32_t multiplier = 0;
  std::int32_t left = 0;
  std::int32_t right = 0;

  static FixedScale from(double factor) {
    int exponent = 0;
    Index fraction = std::llround(std::frexp(std::min(factor, 0x1p14), &exponent) * 0x1p31);
    if (fraction > range_of<std::int32_t>.max) {
      fraction /= 2;
      ++exponent;
    }
    if (exponent < -operand_bits) return {};
    return {static_cast<std::int32_t>(fraction), std::max(exponent, 0), std::max(-exponent, 0)};
  }

  constexpr std::int32_t limit() const { return 1 << (operand_bits - left); }

  constexpr std::int32_t operator()(Index value) const {
    const Index shifted = std::clamp<Index>(value, -limit(), limit()) << left;
    return static_cast<std::int32_t>(round_shift(times<std::int32_t>(shifted, multiplier), right));
  }

  /// For the 64-bit sums of int16 data, which leave room for a multiplier of 16 bits.
  constexpr std::int32_t wide(Index value) const {
    constexpr Index bound = Index{1} << wide_operand_bits;
    constexpr Index result_bound = Index{1} << (operand_bits - 1);
    const Index product = std::clamp(value, -bound, bound) * round_shift(multiplier, 16);
    const int bits = 15 - left + right;
    return static_cast<std::int32_t>(
        std::clamp((product + (Index{1} << bits >> 1)) >> bits, -result_bound, result_bound));
  }
};

/// `1 / sqrt(value)` for a value of at least 1, by Newton's method in Q3.
constexpr FixedScale inverse_sqrt(std::int32_t value) {
  using Word = std::int32_t;
  constexpr Word one = 1 << 28;
  constexpr Word half_sqrt2 = 1518500250;
  constexpr int iterations = 5;
  if (value <= 1) return {.multiplier = std::numeric_limits<Word>::max()};
  // An even shift brings the value into [2^27, 2^29).
  const int pairs = (std::countl_zero(static_cast<std::uint32_t>(value)) - 1) / 2 - 1;
  const Index half_value = round_shift((pairs < 0 ? value >> 2 : value << (2 * pairs)) >> 1, 1);
  Word root = one;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const Word cube = saturate<Word>(Index{times<Word>(times<Word>(root, root), root)} << 6);
    root = saturate<Word>(Index{times<Word>(one + one / 2, root) - times<Word>(half_value, cube)} << 3);
  }
  const int shift = 11 - pairs;
  return {.multiplier = times<Word>(root, half_sqrt2) << std::max(-shift, 0), .right = std::max(shift, 0)};
}

inline constexpr int q0_bits = 15;
/// The nearest that a 16-bit Q0 comes to 1.
inline constexpr std::int32_t q0_one = (1 << q0_bits) - 1;
/// A gate's sum is a Q3.
inline constexpr int gate_integer_bits = 3;
inline constexpr int max_cell_integer_bits = 6;

/// `e^-magnitude` for a Q0 of at most 1/4, by a Taylor series about 1/8.
constexpr std::int32_t exp_of_negative(std::int32_t magnitude) {
  using Word = std::int16_t;
  constexpr std::int32_t at_one_eighth = 28918;
  constexpr std::int32_t one_third = 10923;
  const std::int32_t x = (1 << (q0_bits - 3)) - magnitude;
  const std::int32_t square = times<Word>(x, x);
  const Index cubic = round_shift(times<Word>(square, square), 2) + times<Word>(square, x);
  const Index series = x + round_shift(times<Word>(cubic, one_third) + square, 1);
  return saturate<Word>(at_one_eighth + times<Word>(at_one_eighth, series));
}

inline constexpr std::int32_t q2_one = 1 << (q0_bits - 2);

/// `2 / (1 + x)` as a Q2, for a Q0 that is not negative, by Newton's method from `48/17 - 32/17 d`.
constexpr std::int32_t twice_reciprocal(std::int32_t x) {
  using Word = std::int16_t;
  constexpr std::int32_t intercept = 23130;
  constexpr std::int32_t slope = -15420;
  constexpr int iterations = 3;
  const Index divisor = round_shift(x + q0_one, 1);
  std::int32_t quotient = intercept + times<Word>(divisor, slope);
  for (int iteration = 0; iteration < iterations; ++iteration)
    quotient += times<Word>(quotient, q2_one - times<Word>(divisor, quotient)) * 4;
  return quotient;
}

/// The sigmoid or tanh of an int16, as a Q0. Both are symmetric about their value at 0, so the table
/// covers magnitudes. Every backend reads these very tables.
class Curve {
 public:
  static constexpr int magnitudes = (1 << q0_bits) + 1;
  /// With a spare entry, for those that read 32 bits at a time.
  using Table = std::array<std::int16_t, magnitudes + 1>;

  /// Of a gate's sum.
  static const Curve& sigmoid() {
    static const Curve curve(Kind::sigmoid, gate_integer_bits);
    return curve;
  }

  static const Curve& tanh(int integer_bits) {
    return tanh_among(integer_bits, std::make_integer_sequence<int, max_cell_integer_bits + 1>{});
  }

  const Table& table() const { return table_; }
  /// The sum of the values at `x` and `-x`.
  std::int32_t mirror() const { return mirror_; }
  std::int32_t operator()(std::int32_t x) const { return x < 0 ? mirror_ - table_[-x] : table_[x]; }

 private:
  enum class Kind { sigmoid, tanh };

  Curve(Kind kind, int integer_bits) : mirror_(kind == Kind::sigmoid ? q0_one : 0) {
    const bool odd = kind == Kind::tanh;
    table_[0] = static_cast<std::int16_t>(divide_up(mirror_, 2));
    fill_with_exponentials(integer_bits + (odd ? 1 : 0));
    for (std::int32_t x = 1, last_power = -1, quotient = 0; x < magnitudes; ++x) {
      const std::int32_t power = table_[x];
      if (std::exchange(last_power, power) != power) quotient = twice_reciprocal(power);
      table_[x] =
          static_cast<std::int16_t>(saturate<std::int16_t>(odd ? (quotient - q2_one) * 4 : quotient * 2));
    }
  }

  /// `e^-x`: the first quarter by the series, and then twice as far with each factor.
  void fill_with_exponentials(int integer_bits) {
    constexpr std::array at_powers_of_two{25520, 19875, 12055, 4435, 600, 11};  // from 1/4 up, and then 0
    int known = 1 << (q0_bits - integer_bits - 2);
    for (int x = 1; x <= known; ++x)
      table_[x] = static_cast<std::int16_t>(exp_of_negative(x << integer_bits));
    for (const int factor : at_powers_of_two) {
      if (2 * known >= magnitudes) break;
      for (int x = 1; x <= known; ++x)
        table_[known + x] = static_cast<std::int16_t>(times<std::int16_t>(table_[x], factor));
      known *= 2;
    }
  }

  template <int IntegerBits>
  static const Curve& tanh_of() {
    static const Curve curve(Kind::tanh, IntegerBits);
    return curve;
  }

  template <int... IntegerBits>
  static const Curve& tanh_among(int integer_bits, std::integer_sequence<int, IntegerBits...> /*all*/) {
    return std::array{&tanh_of<IntegerBits>...}[integer_bits]();
  }

  std::int32_t mirror_;
  Table table_{};
};

}  // namespace weft::inline v1::detail::lstm

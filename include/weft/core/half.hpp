#pragma once

#include <bit>
#include <cstdint>

namespace weft::inline v1 {

/// An IEEE 754 binary16 number, for storage only: arithmetic happens in `float`.
class half {
 public:
  half() = default;

  /// Rounds to nearest even. Magnitudes from 65520 up become infinity.
  constexpr explicit half(float value) : bits_(narrow(std::bit_cast<std::uint32_t>(value))) {}

  constexpr operator float() const {
    const std::uint32_t sign = std::uint32_t{bits_} >> 15 << 31;
    const std::uint32_t magnitude = bits_ & 0x7fffU;
    std::uint32_t wide = (magnitude << extra_bits) + rebias;
    if (magnitude >= infinity) wide |= float_infinity;
    if (magnitude < smallest_normal)
      wide = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    return std::bit_cast<float>(sign | wide);
  }

  static constexpr half from_bits(std::uint16_t bits) { return std::bit_cast<half>(bits); }
  constexpr std::uint16_t bits() const { return bits_; }

 private:
  static constexpr int extra_bits = 13;  // of a float's mantissa
  static constexpr std::uint32_t rebias = (127 - 15) << 23;
  static constexpr std::uint32_t smallest_normal = 0x0400;
  static constexpr std::uint32_t infinity = 0x7c00;
  static constexpr std::uint32_t quiet_nan = 0x7e00;
  static constexpr std::uint32_t float_infinity = 0x7f800000;

  static constexpr std::uint32_t shift_to_even(std::uint32_t value, std::uint32_t shift) {
    return (value + (1U << (shift - 1)) - 1 + ((value >> shift) & 1)) >> shift;
  }

  static constexpr std::uint32_t narrow_magnitude(std::uint32_t wide) {
    if (wide > float_infinity) return quiet_nan;
    if (wide >= (infinity << extra_bits) + rebias) return infinity;
    if (wide >= (smallest_normal << extra_bits) + rebias) return shift_to_even(wide - rebias, extra_bits);
    const std::uint32_t shift = 126 - (wide >> 23);  // to units of 2^-24
    return shift > 24 ? 0 : shift_to_even((wide & 0x7fffff) | 0x800000, shift);
  }

  static constexpr std::uint16_t narrow(std::uint32_t wide) {
    return static_cast<std::uint16_t>(wide >> 31 << 15 | narrow_magnitude(wide & 0x7fffffff));
  }

  std::uint16_t bits_;
};

}  // namespace weft::inline v1

#pragma once

#include <cmath>
#include <numbers>

#include "weft/detail/operator/host_only.hpp"

namespace weft::inline v1::detail {

/// The longest transform. It bounds a kernel's tables, which are made before any tensor is seen.
inline constexpr int longest_transform = 1 << 20;

/// The frequencies of a real signal that the others do not mirror.
constexpr Index spectrum_bins(Index length) { return length / 2 + 1; }

struct Complex {
  double real = 0;
  double imaginary = 0;

  /// e^(-2 pi i `step` / `length`).
  static Complex root_of_unity(Index step, Index length) {
    const double angle =
        -2 * std::numbers::pi * static_cast<double>(step % length) / static_cast<double>(length);
    return {std::cos(angle), std::sin(angle)};
  }

  void add(double weight, const Complex& term) {
    real += weight * term.real;
    imaginary += weight * term.imaginary;
  }
};

/// One weight of a periodic Hann window.
inline double hann_weight(Index position, Index length) {
  return (1 - Complex::root_of_unity(position, length).real) / 2;
}

}  // namespace weft::inline v1::detail

#pragma once

#include <limits>

namespace weft::inline v1 {

/// An activation fused into another operator: the real result is held to [min, max]. NaN stays NaN.
/// The default leaves every value alone.
struct Clamp {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  static constexpr Clamp relu() { return {.min = 0}; }
  static constexpr Clamp relu1() { return {-1, 1}; }
  static constexpr Clamp relu6() { return {0, 6}; }

  constexpr float operator()(float value) const {
    const float raised = value < min ? min : value;
    return raised > max ? max : raised;
  }

  bool operator==(const Clamp&) const = default;
};

}  // namespace weft::inline v1

#pragma once

// Reductions and pooling both fold a box of input elements into one output element. They share the words
// here, and on each backend the same kernels.

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "weft/detail/operator/elements.hpp"

namespace weft::inline v1::detail {

/// How terms combine. `norm` sums squares, and ends with a square root. `min` and `max` keep a NaN.
enum class Fold : std::uint8_t { sum, norm, product, min, max };

/// The result of folding no terms.
constexpr float identity_of(Fold fold) {
  switch (fold) {
    case Fold::product: return 1;
    case Fold::min: return std::numeric_limits<float>::infinity();
    case Fold::max: return -std::numeric_limits<float>::infinity();
    default: return 0;
  }
}

/// Combines two terms or partial results. The terms of a norm have been squared before.
inline double combine(Fold fold, double left, double right) {
  switch (fold) {
    case Fold::product: return left * right;
    case Fold::min: return left < right || std::isnan(left) ? left : right;
    case Fold::max: return left > right || std::isnan(left) ? left : right;
    default: return left + right;
  }
}

/// Up to three nested stretches of elements, outermost first.
struct Box {
  std::array<Index, 3> counts{1, 1, 1};
  std::array<Index, 3> strides{};

  Index size() const { return counts[0] * counts[1] * counts[2]; }

  /// From the first element to just past the last, in a box that is not empty.
  Index reach() const {
    return (counts[0] - 1) * strides[0] + (counts[1] - 1) * strides[1] + (counts[2] - 1) * strides[2] + 1;
  }

  /// Where an element is, counted in row-major order.
  Index offset(Index index) const {
    if (index < counts[2]) return index * strides[2];
    const Index stretch = index / counts[2];
    return stretch / counts[1] * strides[0] + stretch % counts[1] * strides[1] +
           index % counts[2] * strides[2];
  }
};

/// The arithmetic of a fold. A term is the stored value less the zero point, so quantised sums are exact.
/// Only the terms of a product are scaled.
struct FoldArithmetic {
  Fold fold = Fold::sum;
  float term_scale = 1;
  /// From the folded terms to steps of the output's scale.
  float scale = 1;

  FoldArithmetic() = default;

  FoldArithmetic(Fold kind, const TensorInfo& input, const TensorInfo& output)
      : fold(kind),
        term_scale(kind == Fold::product ? input.quantization.scale_at() : 1),
        scale(multiplier(kind == Fold::product ? 1 : input.quantization.scale_at(), output)) {}

  /// `weight` is `1.0F / count` for a mean, and otherwise 1.
  float steps(float folded, float weight) const {
    return fold == Fold::norm ? std::sqrt(folded * weight) * scale : folded * (scale * weight);
  }
};

inline float mean_weight(Index count) { return 1 / static_cast<float>(count); }

/// Stores a result that is counted in steps of the output's scale, which is 1 for floats.
inline void store_steps(const AnyView& output, Index position, float steps, const Clamp& activation = {}) {
  if (is_float(output.type())) return store_real(output, position, steps, activation);
  store_integer(output, position, Rounding(output.info(), activation)(steps));
}

/// The plain loop over one box.
inline float fold_terms(const FoldArithmetic& arithmetic, const double* terms, const Box& box) {
  double folded = identity_of(arithmetic.fold);
  for (Index index = 0; index < box.size(); ++index) {
    const double term = terms[box.offset(index)] * arithmetic.term_scale;
    folded = combine(arithmetic.fold, folded, arithmetic.fold == Fold::norm ? term * term : term);
  }
  return static_cast<float>(folded);
}

}  // namespace weft::inline v1::detail

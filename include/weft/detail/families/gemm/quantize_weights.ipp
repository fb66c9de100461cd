#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/operator/checker.hpp"
#include "weft/detail/operator/elements.hpp"
#include "weft/ops/quantize_weights.hpp"

namespace weft::inline v1 {
namespace detail {

/// How one block is rounded: `real = scale * (stored - zero_point)`, for stored values from `-half_levels`
/// on.
struct BlockRounding {
  float half_levels = 0;
  float scale = 0;
  int zero_point = 0;

  float inverse() const { return scale != 0 && is_finite(1 / scale) ? 1 / scale : 0; }

  /// The sum is never negative, so the conversion rounds it down.
  int stored(float steps) const {
    const float level =
        std::clamp(steps + static_cast<float>(zero_point) + half_levels, 0.F, 2 * half_levels - 1);
    const int rounded = static_cast<int>(level + 0.5F);  // NOLINT(bugprone-incorrect-roundings)
    return rounded - static_cast<int>(half_levels);
  }
};

/// Kernels keep scales as halves where that loses nothing.
inline float nearest_half(float scale) {
  constexpr float least_precise = 0x1p-20F;
  constexpr float most = 4000;  // a scale of 8 bits is also kept times 16
  const float magnitude = std::abs(scale);
  return magnitude >= least_precise && magnitude <= most ? static_cast<float>(half(scale)) : scale;
}

/// Each attempt spreads the block over a little more or a little less than all the levels, rounds it, and
/// fits the scale to those integers by least squares. Without a zero point, the weight that is farthest from
/// 0 goes to the negative end, which has one level more.
inline BlockRounding best_rounding(std::span<const float> block, const QuantizeWeightsOptions& options) {
  const auto half_levels = static_cast<float>(1 << (options.bits - 1));
  const float low = std::min(*std::min_element(block.begin(), block.end()), 0.F);
  const float high = std::max(*std::max_element(block.begin(), block.end()), 0.F);
  BlockRounding best{half_levels};
  double most_explained = 0;
  for (const float stretch : {0.F, -0.7F, -0.35F, 0.35F, 0.7F}) {
    BlockRounding attempt{half_levels, (high > -low ? high : low) / -(half_levels + stretch)};
    if (options.zero_points) {
      const float levels = 2 * half_levels - 1 + stretch;
      attempt.scale = high / levels - low / levels;
      attempt.zero_point = attempt.stored(-low * attempt.inverse() - half_levels);
    }
    const float inverse = attempt.inverse();
    float products = 0;
    int squares = 0;
    for (const float weight : block) {
      const int steps = attempt.stored(weight * inverse) - attempt.zero_point;
      products += weight * inverse * static_cast<float>(steps);
      squares += steps * steps;
    }
    if (squares == 0) continue;
    const double fitted = double{attempt.scale} * products / squares;
    if (fitted * fitted * squares <= most_explained) continue;
    most_explained = fitted * fitted * squares;
    best = {half_levels, nearest_half(static_cast<float>(fitted)), attempt.zero_point};
  }
  return best;
}

}  // namespace detail

WEFT_BODY Tensor<std::int8_t> quantize_weights(const AnyConstView& weights,
                                               const QuantizeWeightsOptions& options) {
  using detail::Index;
  constexpr int longest_block = 1 << 15;  // so that a sum of squares fits an int
  const detail::Checker require{"quantize_weights"};
  require.rank(weights.info(), "the weight tensor", 2);
  require.type_among<detail::FloatTypes>(weights.info(), "the weight tensor");
  require(options.bits == 4 || options.bits == 8, "bits is ", options.bits, ", expected 4 or 8");
  require(options.block_size > 0 && options.block_size <= longest_block, "block_size is ", options.block_size,
          ", expected 1 to ", longest_block);
  const std::vector<float> reals =
      weights.is_dense() ? detail::real_values(weights) : detail::real_values(AnyTensor(weights));
  require(std::all_of(reals.begin(), reals.end(), detail::is_finite),
          "a weight is not finite, expected all to be");

  const Index length = weights.shape().back();
  BlockScales blocks{options.bits, options.block_size};
  std::vector<std::int8_t> stored(reals.size());
  for (Index first = 0; first < std::ssize(reals);) {
    const auto block = std::span(reals).subspan(first, std::min(blocks.block_size, length - first % length));
    const detail::BlockRounding rounding = detail::best_rounding(block, options);
    const float inverse = rounding.inverse();
    for (const float weight : block)
      stored[first++] = static_cast<std::int8_t>(rounding.stored(weight * inverse));
    blocks.scales.push_back(rounding.scale);
    if (options.zero_points) blocks.zero_points.push_back(static_cast<std::int8_t>(rounding.zero_point));
  }
  return Tensor<std::int8_t>::from(weights.shape(), stored, Quantization::in_blocks(std::move(blocks)));
}

}  // namespace weft::inline v1

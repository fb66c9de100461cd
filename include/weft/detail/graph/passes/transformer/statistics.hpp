#pragma once

// Reads the statistics by which a spelled-out normalisation divides.

#include <algorithm>
#include <optional>
#include <vector>

#include "weft/detail/graph/passes/transformer/matching.hpp"
#include "weft/ops/activation.hpp"
#include "weft/ops/add.hpp"
#include "weft/ops/mean.hpp"
#include "weft/ops/mul.hpp"
#include "weft/ops/pow.hpp"
#include "weft/ops/reduce.hpp"
#include "weft/ops/rsqrt.hpp"
#include "weft/ops/sqrt.hpp"
#include "weft/ops/squared_difference.hpp"
#include "weft/ops/sub.hpp"

namespace weft::inline v1::detail {

/// A tensor and the axes along which its means are taken.
struct Averaged {
  Value input{};
  std::vector<int> axes{};

  bool operator==(const Averaged&) const = default;
};

/// The root of a variance, or without `centers` of a mean square, plus epsilon.
struct Spread {
  Averaged of{};
  bool centers = false;
  float epsilon = 0;
  /// Whether the value is one over that root.
  bool is_inverse = false;
};

/// Each function says what a value is, if it has that form.
class StatisticsReader {
 public:
  explicit StatisticsReader(const Rewriter& rewriter) : rewriter_(rewriter) {}

  std::optional<Averaged> mean(Value value) const {
    const Layer& layer = rewriter_.producer(value);
    std::optional<Averaged> found;
    visit_params<MeanParams, ReduceParams>(layer, [&]<class Params>(const Params& params) {
      if (Definition<Params>::kind(params) == ReduceKind::mean && params.keep_dims && !params.axes.empty())
        found = {layer.inputs[0], params.axes};
    });
    return found;
  }

  std::optional<Spread> spread(Value value) const {
    const Layer& root = rewriter_.producer(value);
    const bool is_inverse = is_plain<RsqrtParams>(root) || power(root) == -0.5F;
    if (!is_inverse && !is_plain<SqrtParams>(root) && power(root) != 0.5F) return std::nullopt;
    const Layer& sum = rewriter_.producer(root.inputs[0]);
    if (!is_plain<AddParams>(sum)) return std::nullopt;
    for (const int side : {0, 1}) {
      const std::optional<float> epsilon = constant_number(rewriter_, sum.inputs[side]);
      const bool adds_axes = rewriter_.graph().info(sum.inputs[side]).shape.rank() > 1;
      std::optional<Spread> found =
          epsilon >= 0.0F && !adds_axes ? variance(sum.inputs[1 - side]) : std::nullopt;
      if (found) return Spread{found->of, found->centers, *epsilon, is_inverse};
    }
    return std::nullopt;
  }

 private:
  /// The constant power to which a layer raises its first input.
  std::optional<float> power(const Layer& layer) const {
    if (is_plain<PowParams>(layer) && rewriter_.graph().info(layer.inputs[1]).shape.rank() <= 1)
      return constant_number(rewriter_, layer.inputs[1]);
    if (is_plain<MulParams>(layer) && layer.inputs[0] == layer.inputs[1]) return 2.0F;
    const auto* const activation = layer.get_if<ActivationParams>();
    if (activation && activation->kind == ActivationKind::square) return 2.0F;
    if (activation && activation->kind == ActivationKind::sqrt) return 0.5F;
    return std::nullopt;
  }

  /// What a value is the square of, or `Value{}`.
  Value base(Value square) const {
    const Layer& layer = rewriter_.producer(square);
    return power(layer) == 2.0F ? layer.inputs[0] : Value{};
  }

  /// Whether a layer's second input is the mean of its first along these axes.
  bool takes_mean_off(const Layer& layer, const std::vector<int>& axes) const {
    return mean(layer.inputs[1]) == Averaged{layer.inputs[0], axes};
  }

  std::optional<Spread> mean_square(Value value) const {
    const std::optional<Averaged> squares = mean(value);
    if (!squares) return std::nullopt;
    const Layer& square = rewriter_.producer(squares->input);
    if (is_plain<SquaredDifferenceParams>(square) && takes_mean_off(square, squares->axes))
      return Spread{{square.inputs[0], squares->axes}, true};
    const Value squared = base(squares->input);
    if (!squared) return std::nullopt;
    const Layer& difference = rewriter_.producer(squared);
    if (is_plain<SubParams>(difference) && takes_mean_off(difference, squares->axes))
      return Spread{{difference.inputs[0], squares->axes}, true};
    return Spread{{squared, squares->axes}, false};
  }

  /// A mean square less the square of the mean is the variance. Keras takes both of values that are centered
  /// already.
  std::optional<Spread> variance(Value value) const {
    const Layer& difference = rewriter_.producer(value);
    if (!is_plain<SubParams>(difference)) return mean_square(value);
    const std::optional<Spread> squares = mean_square(difference.inputs[0]);
    const Value squared = base(difference.inputs[1]);
    const std::optional<Averaged> center = squared ? mean(squared) : std::nullopt;
    if (!squares || !center || center->axes != squares->of.axes) return std::nullopt;
    const Layer& centering = rewriter_.producer(center->input);
    const bool is_same = squares->centers
                             ? is_plain<SubParams>(centering) && centering.inputs[0] == squares->of.input &&
                                   takes_mean_off(centering, center->axes)
                             : center->input == squares->of.input;
    return is_same ? std::optional(Spread{squares->of, true}) : std::nullopt;
  }

  const Rewriter& rewriter_;
};

}  // namespace weft::inline v1::detail

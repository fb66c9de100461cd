#pragma once

// Softmax and the normalisations.

#include <algorithm>
#include <array>
#include <vector>

#include "weft/detail/import/onnx/shapes.hpp"

namespace weft::inline v1::detail::onnx {

/// Before opset 13, a line takes in every axis from the named one on.
inline Term on_lines(const Node& node, FunctionRef<Term(const Term&, int axis)> step) {
  const Term x = node[0];
  const bool flattens = node.opset() < 13;
  const int axis = x.axis(node.integer("axis", flattens ? 1 : -1));
  return flattens && axis < x.rank() - 1 ? reshape_like(step(flatten(x, axis), 1), x) : step(x, axis);
}

inline Terms convert_softmax(const Node& node) {
  return on_lines(
      node, [](const Term& x, int axis) { return x.apply(SoftmaxParams{axis == x.rank() - 1 ? -1 : axis}); });
}

/// The logarithm of a probability near 1 is tiny, and the kernel gives it only to the precision of that 1. So
/// it is worked out again from the sum of the others.
inline Terms convert_log_softmax(const Node& node) {
  return on_lines(node, [](const Term& x, int axis) {
    constexpr double more_than_half = -0.5;
    const Term logarithms = x.apply(LogSoftmaxParams{axis});
    const Term dominates = logarithms > more_than_half;
    const Term others = reduce(ReduceKind::sum, select(dominates, 0, exponential(logarithms)), {axis});
    return select(dominates, (0 - others).apply(MathFunctionParams{MathFunctionKind::log1p}), logarithms);
  });
}

inline Terms convert_hardmax(const Node& node) {
  return on_lines(node, [](const Term& x, int axis) {
    const Term winners =
        unsqueeze(x.apply(ArgMinMaxParams{.axis = axis}, {}, {DataType::int64}), std::vector{axis});
    return cast(equal(winners, along_axis(positions(x, axis), axis, x.rank())), x.type());
  });
}

inline float epsilon_of(const Node& node) { return node.real("epsilon", 1e-5F); }

/// In training mode it goes by the batch's own mean and variance, and also gives their new running averages.
inline Terms normalize_by_batch(const Node& node) {
  const Term x = node[0];
  std::vector<int> axes = axes_between(1, x.rank());
  axes[0] = 0;
  const auto per_channel = [&](const Term& list) { return along_axis(list, 1, x.rank()); };
  const Term mean = reduce(ReduceKind::mean, x, axes, false);
  const Term centred = x - per_channel(mean);
  const Term variance = reduce(ReduceKind::mean, centred * centred, axes, false);
  const double momentum = node.real("momentum", 0.9F);
  return {centred * per_channel(node[1] / square_root(variance + epsilon_of(node))) + per_channel(node[2]),
          node[3] * momentum + mean * (1 - momentum), node[4] * momentum + variance * (1 - momentum)};
}

inline Terms convert_batch_normalization(const Node& node) {
  require<Unsupported>(node.flag("spatial", true), "spatial is 0, expected statistics for each channel");
  require_rank(node[0], 2);
  if (node.flag("training_mode")) return normalize_by_batch(node);
  return channels_last(node[0], [&](const Term& x) {
    return x.apply(BatchNormalizationParams{.epsilon = epsilon_of(node)},
                   {node[1], node[2], node[3], node[4]});
  });
}

/// Exporters spell a group normalisation as this on [N, groups, rest], whose lines are best left contiguous.
inline Terms convert_instance_normalization(const Node& node) {
  const auto normalize = [&](const Term& x, Layout layout) {
    return x.apply(InstanceNormalizationParams{epsilon_of(node), layout}, {node[1], node[2]});
  };
  if (node[0].rank() == 3) return normalize(node[0], Layout::nchw);
  return channels_last(node[0], [&](const Term& x) { return normalize(x, Layout::nhwc); });
}

/// The scale and the bias are for each group before opset 21, and from then on for each channel.
inline Terms convert_group_normalization(const Node& node) {
  const Term x = node[0];
  require_rank(x, 2);
  const Term groups = split_axis(merge_axes(x, 1, x.rank()), 1, node.integer("num_groups"));
  const Term normalized = groups.apply(InstanceNormalizationParams{epsilon_of(node), Layout::nchw});
  const auto scaled = [&](const Term& y) {
    return y * along_axis(node[1], 1, y.rank()) + along_axis(node[2], 1, y.rank());
  };
  return node.opset() < 21 ? reshape_like(scaled(normalized), x) : scaled(reshape_like(normalized, x));
}

inline Terms convert_lrn(const Node& node) {
  const int size = node.integer("size");
  const NormalizationParams params{.size = size,
                                   .bias = node.real("bias", 1),
                                   .alpha = node.real("alpha", 1e-4F) / static_cast<float>(std::max(size, 1)),
                                   .beta = node.real("beta", 0.75F)};
  return channels_last(node[0], [&](const Term& x) { return x.apply(params); });
}

/// A line is first divided by its largest magnitude, so that no square overflows. One of zeros stays so.
inline Terms convert_lp_normalization(const Node& node) {
  const std::vector axes{node.integer("axis", -1)};
  const int order = node.integer("p", 2);
  require<Unsupported>(order == 1 || order == 2, "p is ", order, ", expected 1 or 2");
  const auto divided = [](const Term& x, const Term& divisor) {
    return x / select(equal(divisor, 0), 1, divisor);
  };
  const Term x = divided(node[0], reduce(ReduceKind::max, absolute(node[0]), axes));
  return order == 2 ? x.apply(L2NormalizationParams{axes[0]})
                    : divided(x, reduce(ReduceKind::sum, absolute(x), axes));
}

inline constexpr auto normalization_converters = std::to_array<Converter>({
    {"BatchNormalization", convert_batch_normalization, "epsilon momentum spatial training_mode"},
    {"GroupNormalization", convert_group_normalization, "epsilon num_groups stash_type", Domain::wide},
    {"Hardmax", convert_hardmax, "axis"},
    {"InstanceNormalization", convert_instance_normalization, "epsilon"},
    {"LRN", convert_lrn, "alpha beta bias size"},
    {"LogSoftmax", convert_log_softmax, "axis", Domain::wide},
    {"LpNormalization", convert_lp_normalization, "axis p", Domain::wide},
    {"Softmax", convert_softmax, "axis"},
});

}  // namespace weft::inline v1::detail::onnx

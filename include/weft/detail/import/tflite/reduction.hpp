#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"
#include "weft/detail/import/tflite/requantization.hpp"

namespace weft::inline v1::detail::tflite {

/// On booleans, a sum or a maximum is `any`, and a product or a minimum is `all`.
constexpr ReduceKind kind_for(ReduceKind kind, DataType type) {
  if (type != DataType::boolean) return kind;
  if (kind == ReduceKind::sum || kind == ReduceKind::max) return ReduceKind::any;
  return kind == ReduceKind::prod || kind == ReduceKind::min ? ReduceKind::all : kind;
}

/// An empty list of axes reduces none, where in weft it reduces all. A scalar has none to reduce.
template <ReduceKind kind>
void convert_reduce(const Node& node) {
  constexpr Field<bool> keep_dims{0};
  const std::vector<int> axes = node.integers(1);
  const Value input = node.input(0);
  const bool may_be_scalar = node.shape(0).rank() == 0;
  const auto emit = [&]<class Params>(const Params& params) {
    const auto set = [](Params& resolved, const Sizes& sizes) {
      if (sizes.inputs[0].shape.rank() == 0) resolved.axes.clear();
    };
    node.emit(may_be_scalar ? with_sizes(params, 0, set) : Operation(params), {input});
  };
  if (axes.empty() && node.graph().info(input).quantization == node.output_type().quantization) {
    node.set_outputs({input});
  } else if (axes.empty()) {
    node.emit(QuantizeParams{}, {input});
  } else if constexpr (kind == ReduceKind::mean) {
    emit(MeanParams{axes, node.option(keep_dims)});
  } else {
    emit(ReduceParams{kind_for(kind, node.info(0).type), axes, node.option(keep_dims)});
  }
}

template <ArgMinMaxKind kind>
void convert_arg_min_max(const Node& node) {
  constexpr Field<std::uint8_t> output_type{0};
  node.check_output_type(output_type);
  node.emit(ArgMinMaxParams{kind, node.integer(1)}, {node.input(0)});
}

inline void convert_softmax(const Node& node) {
  constexpr Field<float> beta{0};
  node.emit(SoftmaxParams{.beta = node.option(beta)}, {widened_input(node, 0)});
}

inline void convert_l2_normalization(const Node& node) {
  constexpr Field<FusedActivation> activation{0};
  node.check<Unsupported>(node.activation(activation) == Clamp{}, "it has a fused activation, expected none");
  node.emit(L2NormalizationParams{}, {node.input(0)});
}

inline void convert_local_response_normalization(const Node& node) {
  constexpr Field<std::int32_t> radius{0};
  constexpr Field<float> bias{1};
  constexpr Field<float> alpha{2};
  constexpr Field<float> beta{3};
  // A window that reaches past all the channels is no different from one that just covers them.
  const auto set = [radius = node.option(radius)](NormalizationParams& params, const Sizes& sizes) {
    const Shape& shape = sizes.inputs[0].shape;
    require(shape.rank() == 4, "the input has the shape ", shape, ", expected rank 4");
    params.size = Node::saturated(2 * std::min<Index>(radius, shape.back()) + 1);
  };
  const NormalizationParams start{
      .bias = node.option(bias), .alpha = node.option(alpha), .beta = node.option(beta)};
  node.emit(with_sizes(start, 0, set), {node.input(0)});
}

inline constexpr auto reduction_builtins = std::to_array<Builtin>({
    {"ARG_MAX", convert_arg_min_max<ArgMinMaxKind::max>},
    {"ARG_MIN", convert_arg_min_max<ArgMinMaxKind::min>},
    {"L2_NORMALIZATION", convert_l2_normalization},
    {"LOCAL_RESPONSE_NORMALIZATION", convert_local_response_normalization},
    {"LOG_SOFTMAX", convert_plain<LogSoftmaxParams>},
    {"MEAN", convert_reduce<ReduceKind::mean>},
    {"REDUCE_ALL", convert_reduce<ReduceKind::all>},
    {"REDUCE_ANY", convert_reduce<ReduceKind::any>},
    {"REDUCE_MAX", convert_reduce<ReduceKind::max>},
    {"REDUCE_MIN", convert_reduce<ReduceKind::min>},
    {"REDUCE_PROD", convert_reduce<ReduceKind::prod>},
    {"SOFTMAX", convert_softmax},
    {"SUM", convert_reduce<ReduceKind::sum>},
});

}  // namespace weft::inline v1::detail::tflite

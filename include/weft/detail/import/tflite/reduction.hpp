#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

/// An empty list of axes reduces none, where in weft it reduces all.
template <ReduceKind kind>
void convert_reduce(const Node& node) {
  constexpr Field<bool> keep_dims{0};
  const std::vector<int> axes = node.integers(1);
  if (axes.empty() && node.info(0).quantization == node.output_type().quantization) {
    node.set_outputs({node.input(0)});
  } else if (axes.empty()) {
    node.emit(QuantizeParams{}, {node.input(0)});
  } else if constexpr (kind == ReduceKind::mean) {
    node.emit(MeanParams{axes, node.option(keep_dims)}, {node.input(0)});
  } else {
    node.emit(ReduceParams{kind, axes, node.option(keep_dims)}, {node.input(0)});
  }
}

template <ArgMinMaxKind kind>
void convert_arg_min_max(const Node& node) {
  node.emit(ArgMinMaxParams{kind, node.integer(1)}, {node.input(0)});
}

inline void convert_softmax(const Node& node) {
  constexpr Field<float> beta{0};
  node.emit(SoftmaxParams{.beta = node.option(beta)}, {node.input(0)});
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
  const Index reach = std::min<Index>(node.option(radius), node.shape(0, 4).back());
  node.emit(NormalizationParams{.size = Node::saturated(2 * reach + 1),
                                .bias = node.option(bias),
                                .alpha = node.option(alpha),
                                .beta = node.option(beta)},
            {node.input(0)});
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

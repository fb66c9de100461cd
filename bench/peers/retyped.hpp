#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <vector>

#include "weft/graph.hpp"

namespace weft::bench {

inline AnyTensor converted(const AnyConstView& reals, DataType type, const Quantization& quantization) {
  AnyTensor result(TensorInfo{type, reals.shape(), quantization});
  for (detail::Index index = 0; const float real : detail::real_values(reals)) {
    if (type == DataType::int32) {
      detail::store_integer(result, index++, std::lround(real / quantization.scale));
    } else {
      detail::store_real(result, index++, real);
    }
  }
  return result;
}

/// The largest difference, as a fraction of the largest expected value.
inline double error_of(const AnyConstView& found, const AnyConstView& expected) {
  const std::vector<float> wanted = detail::real_values(expected);
  float largest = 0;
  float error = 0;
  for (std::size_t index = 0; const float value : detail::real_values(found)) {
    largest = std::max(largest, std::abs(wanted[index]));
    error = std::isnan(value) ? INFINITY : std::max(error, std::abs(value - wanted[index]));
    ++index;
  }
  return error / largest;
}

/// A float network of layers with weights and biases, in half or in int8. In int8 every activation spans -8
/// to 8, which suits seeded weights.
inline Graph retyped(const Graph& source, DataType type) {
  const bool quantized = type == DataType::int8;
  const Quantization activations{.scale = quantized ? 1.0F / 16 : 0};
  const auto constant = [&](Value value) {
    return AnyConstView(source.layer(value.layer).data.get(), source.info(value));
  };
  Graph graph;
  std::map<LayerId, Value> values;
  for (const LayerId id : source.topological_order()) {
    const Layer& layer = source.layer(id);
    if (layer.kind == LayerKind::input)
      values[id] = graph.input(layer.name, {type, layer.outputs[0].shape, activations});
    if (layer.kind == LayerKind::output) graph.output(layer.name, values[layer.inputs[0].layer]);
    if (!layer.operation) continue;
    std::vector<Value> inputs;
    for (int slot = 0; slot < layer.first_weight(); ++slot)
      inputs.push_back(values[layer.inputs[slot].layer]);
    if (inputs.size() < layer.inputs.size()) {
      const AnyConstView weights = constant(layer.inputs[1]);
      const float* first = detail::data_as<float>(weights);
      const float scale = quantized ? *std::max_element(first, first + weights.size()) / INT8_MAX : 0;
      inputs.push_back(graph.constant(converted(weights, type, {.scale = scale})));
      inputs.push_back(graph.constant(converted(constant(layer.inputs[2]), quantized ? DataType::int32 : type,
                                                {.scale = scale * activations.scale})));
    }
    values[id] = graph.add_layer(*layer.operation, inputs, layer.name)[0];
  }
  return graph;
}

}  // namespace weft::bench

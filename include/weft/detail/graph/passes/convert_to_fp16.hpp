#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/graph/custom.hpp"
#include "weft/ops/convert_fp16_to_fp32.hpp"
#include "weft/ops/convert_fp32_to_fp16.hpp"

namespace weft::inline v1::detail {

/// Returns whether there was any float32 tensor.
inline bool narrow_floats(std::vector<TensorInfo>& infos) {
  bool any = false;
  for (TensorInfo& info : infos) {
    if (info.type != DataType::float32) continue;
    info.type = DataType::float16;
    any = true;
  }
  return any;
}

/// Has each layer that reads float32 compute on float16, where its backend can, with conversions on both
/// sides. Those that meet are cancelled later. Weights keep their types, for the kernels to pack as they
/// like.
inline void convert_to_fp16(Rewriter& rewriter) {
  Graph& graph = rewriter.graph();
  std::map<std::pair<LayerId, int>, Value> narrowed;
  for (const LayerId id : graph.topological_order()) {
    const Layer& layer = graph.layer(id);
    if (!layer.operation || is_hosted(layer) || layer.get_if<CustomParams>()) continue;
    LayerSignature signature = signature_of(graph, layer);
    // The floats that steer a layer on bytes, such as the map of an `ImageToTensor`, keep their precision.
    if (is_8bit(signature.type())) continue;
    narrow_floats(signature.outputs);
    if (!narrow_floats(signature.inputs) || !(is_reshape(layer) || rewriter.stays_with(signature, {id})))
      continue;

    std::vector<Value> inputs = layer.inputs;
    for (Value& input : std::span(inputs).first(signature.inputs.size())) {
      if (graph.info(input).type != DataType::float32) continue;
      Value& half_input = narrowed[{input.layer, input.slot}];
      if (!half_input) half_input = graph.add(ConvertFp32ToFp16Params{}, input);
      input = half_input;
    }
    const std::vector<TensorInfo> outputs = layer.outputs;
    graph.replace(id, signature.operation, std::move(inputs), Rewriter::types_of(signature.outputs));
    for (int slot = 0; slot < std::ssize(outputs); ++slot) {
      if (outputs[slot].type == DataType::float32 && !graph.readers({id, slot}).empty()) {
        graph.insert_after({id, slot}, ConvertFp16ToFp32Params{});
      }
    }
  }
}

}  // namespace weft::inline v1::detail

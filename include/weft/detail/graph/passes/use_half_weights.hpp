#pragma once

#include "weft/detail/graph/passes/convolutions.hpp"
#include "weft/ops/convert_fp16_to_fp32.hpp"
#include "weft/ops/dequantize.hpp"

namespace weft::inline v1::detail {

/// Gives a convolution the fp16 constants that were widened for it. It widens them as it packs, so no float
/// copy is ever made.
inline void use_half_weights(Rewriter& rewriter, LayerId id) {
  const Layer& layer = rewriter.layer(id);
  visit_convolution(layer, [&](const auto& /*params*/) {
    std::vector<Value> inputs = layer.inputs;
    for (const int slot : {filter_slot, bias_slot}) {
      if (!inputs[slot]) continue;
      const Layer& widening = rewriter.producer(inputs[slot]);
      const bool widens = widening.get_if<DequantizeParams>() || widening.get_if<ConvertFp16ToFp32Params>();
      if (widens && rewriter.graph().info(widening.inputs[0]).type == DataType::float16)
        inputs[slot] = widening.inputs[0];
    }
    if (inputs != layer.inputs) rewriter.rewrite(id, *layer.operation, inputs, {id});
  });
}

}  // namespace weft::inline v1::detail

#pragma once

#include <limits>

#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/ops/convert_fp16_to_fp32.hpp"
#include "weft/ops/convert_fp32_to_fp16.hpp"
#include "weft/ops/dequantize.hpp"
#include "weft/ops/quantize.hpp"

namespace weft::inline v1::detail {

inline bool is_conversion(const Layer& layer) {
  return layer.get_if<QuantizeParams>() || layer.get_if<DequantizeParams>() ||
         layer.get_if<ConvertFp16ToFp32Params>() || layer.get_if<ConvertFp32ToFp16Params>();
}

/// Whether every value of one tensor comes back unchanged from a conversion to the other.
inline bool survives(const TensorInfo& from, const TensorInfo& to) {
  if (is_float(from.type)) return to.type == DataType::float32 || to.type == from.type;
  if (from.quantization.is_per_channel() || to.quantization.is_per_channel()) return false;
  const float scale = from.quantization.scale_at();
  constexpr float moderate = 0x1p100F;  // no real value overflows, nor does the scale's reciprocal
  if (size_of(from.type) > 2 || scale > moderate || scale < 1 / moderate) return false;
  if (is_float(to.type)) return to.type == DataType::float32;
  const Index shift = Index{to.quantization.zero_point} - from.quantization.zero_point;
  const IntegerRange values = integer_range(from.type);
  const IntegerRange room = integer_range(to.type);
  return scale == to.quantization.scale_at() && values.min + shift >= room.min &&
         values.max + shift <= room.max;
}

/// Drops a conversion that changes nothing, and one that undoes a conversion that lost nothing. So fp16 to
/// fp32 and back goes, and fp32 to fp16 and back stays.
inline void cancel_conversions(Rewriter& rewriter, LayerId id) {
  const Layer& layer = rewriter.layer(id);
  if (!is_conversion(layer)) return;
  const Layer& before = rewriter.producer(layer.inputs[0]);
  const Value original =
      is_conversion(before) && before.outputs[0] != layer.outputs[0] ? before.inputs[0] : layer.inputs[0];
  const TensorInfo& info = rewriter.graph().info(original);
  if (info == layer.outputs[0] && survives(info, rewriter.graph().info(layer.inputs[0])))
    rewriter.bypass(id, {original});
}

}  // namespace weft::inline v1::detail

#pragma once

// Constant weights, in the layouts and the types that weft's operators pack.

#include <algorithm>
#include <memory>
#include <vector>

#include "weft/detail/import/onnx/node.hpp"

namespace weft::inline v1::detail::onnx {

/// The 8-bit constants that weights are the real values of, if an operator whose outputs are counted along
/// this axis can take those in their place. Otherwise the weights themselves.
inline Term compact_weights(const Term& weights, int output_axis) {
  if (!weights.is_fixed() || weights.layer().get_if<DequantizeParams>() == nullptr) return weights;
  const Term stored(weights.site(), weights.layer().inputs[0]);
  const Quantization scales = stored.info().quantization;
  return is_8bit(stored.type()) && (!scales.is_per_channel() || scales.channel_axis == output_axis) ? stored
                                                                                                    : weights;
}

/// Transposes a constant at once. Where only axes of one element move, it shares the elements.
inline Term transposed_constant(const Node& node, const Term& constant, const std::vector<int>& order) {
  const Layer& source = constant.layer();
  TensorInfo info{constant.type()};
  for (const int axis : order) info.shape.push_back(constant.shape()[axis]);
  const StridedCopy copy = permuted_copy(constant.shape(), order);
  Graph& graph = node.site().builder.graph();
  if (copy.rank <= 1)
    return {node.site(), graph.constant({source.data.get(), info}, source.data, source.name)};
  const std::shared_ptr<std::byte> target = node.scope().import().tensors.allocate(info.bytes());
  const StridedCopy::Axis inner = copy.axes[copy.rank - 1];
  visit_type(info.type, [&]<class T>(T) {
    copy.for_each(copy.rank - 1, 0, copy.size() / inner.extent,
                  [from = data_as<T>(source.view()), to = reinterpret_cast<T*>(target.get()), inner](
                      Index read, Index write) {
                    for (Index step = 0; step < inner.extent; ++step)
                      to[write + step] = from[read + step * inner.from_stride];
                  });
  });
  MappedPages::all().release(source.data.get(), info.bytes());
  return {node.site(), graph.constant({target.get(), info}, target, source.name)};
}

/// Transposes a filter, whose scales follow their axis. One for a sequence is first given a height of 1.
inline Term arranged_filter(const Node& node, const Term& filter, const std::vector<int>& order) {
  Quantization scales = filter.info().quantization;
  if (scales.is_per_channel())
    scales.channel_axis =
        static_cast<int>(std::find(order.begin(), order.end(), scales.channel_axis) - order.begin());
  const Term plain = filter.rank() == 3 ? unsqueeze(relabel(filter), std::vector{2}) : relabel(filter);
  const bool is_at_hand = plain.is_constant() && plain.shape().size() > 0;
  return relabel(is_at_hand ? transposed_constant(node, plain, order) : transpose(plain, order), scales);
}

}  // namespace weft::inline v1::detail::onnx

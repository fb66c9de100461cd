#pragma once

// Dynamic quantisers spell a product in five nodes, which become one layer:
//
//     bytes, scale, zero = DynamicQuantizeLinear(x)
//     y = Mul(Cast(MatMulInteger(bytes, w, zero, w_zero)), Mul(scale, w_scale))       or with ConvInteger

#include <array>
#include <optional>

#include "weft/detail/import/onnx/quantization.hpp"

namespace weft::inline v1::detail::onnx {

inline Term dynamic_matmul(const Term& x, const Term& weights, const Coding& coding) {
  const std::optional<Quantization> label = coding.label(1);
  if (!label || !weights.is_constant() || !can_pack(weights) || x.rank() < 2) return {};
  if (label->is_per_channel() && coding.scale.shape().size() != weights.shape()[1]) return {};
  const FullyConnectedParams product{.transposed_weights = true, .keep_dims = true};
  return x.apply(DynamicFullyConnectedParams{product, true}, {relabel(weights, *label), Term{}});
}

/// Only Conv2d quantises as it runs. The other kinds multiply the rounded values as floats.
inline Term dynamic_convolution(const Node& product, const Node& quantizer, const Term& x,
                                const Coding& coding) {
  const std::optional<Quantization> label = coding.label();
  if (!label || !product[1].is_constant()) return {};
  const Term filter = relabel(product[1], *label);
  const Windows windows = filter_windows(product, x, filter);
  if (windows.count() < 3 && !is_depthwise(product, filter))
    return convolve(product, x, filter, {}, windows, {}, true);
  const Term scale(x.site(), quantizer.scope().read(quantizer.file().outputs[1]));
  const Term steps = cast(product[0], DataType::float32) - cast(product[2], DataType::float32);
  return convolve(product, scale * steps, filter, {}, windows);
}

/// The idiom, if a Mul ends it with its sums on this side.
inline Term dynamic_product(const Node& node, int side) {
  const std::optional<Node> widening = node.source(side, "Cast");
  const std::optional<Node> scales = node.source(1 - side, "Mul");
  if (!widening || !scales || scales->input_count() != 2 || node[side].type() != DataType::float32) return {};
  const bool is_matmul = widening->source(0, "MatMulInteger").has_value();
  const std::optional<Node> product = widening->source(0, is_matmul ? "MatMulInteger" : "ConvInteger");
  const std::optional<Node> quantizer = product ? product->source(0, "DynamicQuantizeLinear") : std::nullopt;
  if (!product || !quantizer) return {};
  const auto is_given = [&](const Node& reader, int slot, std::size_t output) {
    const std::optional<Node> source = reader.source(slot, "DynamicQuantizeLinear", output);
    return source && &source->file() == &quantizer->file();
  };
  const int own_scale = is_given(*scales, 0, 1) ? 0 : 1;
  if (!is_given(*product, 2, 2) || !is_given(*scales, own_scale, 1)) return {};
  const Coding coding{(*scales)[1 - own_scale], product->optional(3)};
  const Term x = node.adopt((*quantizer)[0]);
  if (x.type() != DataType::float32) return {};
  return is_matmul ? dynamic_matmul(x, (*product)[1], coding)
                   : dynamic_convolution(*product, *quantizer, x, coding);
}

inline Terms convert_mul(const Node& node) {
  require(node.input_count() == 2, "it has ", node.input_count(), " inputs, expected 2");
  for (const int side : {0, 1}) {
    if (const Term product = dynamic_product(node, side)) return node.adopt(product);
  }
  return node[0] * node[1];
}

inline constexpr auto dynamic_converters = std::to_array<Converter>({
    {"Mul", convert_mul},
});

}  // namespace weft::inline v1::detail::onnx

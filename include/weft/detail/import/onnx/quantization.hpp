#pragma once

// The operators on quantised tensors. Where scales are constants, they become the tensors' own. Where they
// are data, or a tensor cannot hold them, the arithmetic is spelt out.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/import/onnx/convolution.hpp"
#include "weft/detail/import/onnx/products.hpp"

namespace weft::inline v1::detail::onnx {

/// A scale and a zero point, each a scalar or a list along an axis. The zero point may be left out.
struct Coding {
  Term scale;
  Term zero_point;

  /// The zero point, if it is one constant for all elements.
  static std::optional<std::int32_t> common_zero(const Term& zero_point) {
    if (!zero_point) return 0;
    if (!zero_point.is_constant() || zero_point.shape().size() == 0) return std::nullopt;
    const std::vector<Index> points = centered_values<Index>(zero_point.layer().view());
    if (std::count(points.begin(), points.end(), points[0]) != std::ssize(points)) return std::nullopt;
    return static_cast<std::int32_t>(points[0]);
  }

  /// As a tensor holds it, with any list along this axis. With no axis it may have no list.
  std::optional<Quantization> label(std::optional<int> axis = {}) const {
    const std::optional<std::int32_t> zero = common_zero(zero_point);
    if (!zero || !scale.is_constant() || scale.rank() > 1 || scale.shape().size() == 0) return std::nullopt;
    std::vector<float> scales = real_values(scale.layer().view());
    if (!std::all_of(scales.begin(), scales.end(), is_valid_scale) || (scales.size() > 1 && !axis))
      return std::nullopt;
    Quantization found = scales.size() == 1 ? Quantization{.scale = scales[0]}
                                            : Quantization::per_channel(std::move(scales), *axis);
    found.zero_point = *zero;
    return found;
  }
};

/// The label of what a QuantizeLinear or a DequantizeLinear reads, if a tensor can hold it.
inline std::optional<Quantization> own_label(const Node& node, const Term& x) {
  if (node.integer("block_size", 0) != 0) return std::nullopt;
  const bool is_list = node[1].shape().size() > 1;
  return Coding{node[1], node.optional(2)}.label(is_list ? std::optional(x.axis(node.integer("axis", 1)))
                                                         : std::nullopt);
}

/// Its scales or zero points as floats that broadcast against the tensor.
inline Term spread_over(const Node& node, int slot, const Term& x) {
  const Term values = cast(node[slot], DataType::float32);
  const int block = node.integer("block_size", 0);
  if (block == 0 && values.has_fixed_shape() && values.shape().size() == 1) return reshape(values, {});
  const int axis = x.axis(node.integer("axis", 1));
  if (block == 0) return along_axis(values, axis, x.rank());
  return gather(values, positions(x, axis) / block, axis);
}

/// Rounds steps to even, adds a zero point and saturates.
inline Term store_steps(const Term& steps, const Term& zero_point, DataType type) {
  const Term whole = steps.apply(RoundParams{});
  return (zero_point ? whole + cast(zero_point, DataType::float32) : whole).apply(CastParams{}, {}, {type});
}

inline Terms convert_quantize_linear(const Node& node) {
  const Term x = is_float(node[0].type()) ? node[0] : cast(node[0], DataType::float32);
  const DataType type = node.has(2) ? node[2].type() : node.element_type("output_dtype", DataType::uint8);
  if (const std::optional<Quantization> label = own_label(node, x))
    return x.apply(QuantizeParams{.may_fuse = true}, {}, {type, *label});
  return store_steps(cast(x, DataType::float32) / spread_over(node, 1, x),
                     node.has(2) ? spread_over(node, 2, x) : Term{}, type);
}

inline Terms convert_dequantize_linear(const Node& node) {
  const Term x = node.labelled(0);
  const DataType type = node.element_type("output_dtype", node[1].type());
  if (const std::optional<Quantization> label = own_label(node, x))
    return relabel(x, *label).apply(DequantizeParams{}, {}, {type});
  const Term stored = cast(x, DataType::float32);
  return cast((node.has(2) ? stored - spread_over(node, 2, x) : stored) * spread_over(node, 1, x), type);
}

inline Terms convert_dynamic_quantize_linear(const Node& node) {
  const Term x = node[0];
  const Term low = minimum(reduce(ReduceKind::min, x, {}, false), 0);
  const Term width = maximum(reduce(ReduceKind::max, x, {}, false), 0) - low;
  const Term scale = select(width > 0, width / range_of<std::uint8_t>.max, 1);
  const Term zero_point = store_steps(0 - low / scale, {}, DataType::uint8);
  return {store_steps(x / scale, zero_point, DataType::uint8), scale, zero_point};
}

/// An operand of an integer product: bytes that carry as much of their zero point as is one constant, and the
/// rest.
struct Factor {
  Term bytes;
  /// In int32, or left out. It broadcasts against the matrices.
  Term rest{};

  /// Signed bytes are moved to the unsigned range, or the reverse, to meet the other operand.
  static Factor of(const Term& x, const Term& zero_point, DataType type) {
    require(is_8bit(x.type()), "an operand is ", x.info(), ", expected 8-bit integers");
    const int shift = static_cast<int>(integer_range(type).min - integer_range(x.type()).min);
    const Term bytes = shift == 0 ? x : cast(cast(x, DataType::int32) + shift, type);
    const std::optional<std::int32_t> zero = Coding::common_zero(zero_point);
    if (zero) return {relabel(bytes, {.scale = 1, .zero_point = *zero + shift})};
    const Term rest = cast(zero_point, DataType::int32);
    return {bytes, shift == 0 ? rest : rest + shift};
  }

  Term centred() const { return cast(bytes, DataType::int32) - bytes.info().quantization.zero_point; }
};

/// The exact sums of (a - its zero point)(b - its zero point). The kernel multiplies the bytes, and the sums
/// of their rows and columns account for the rest.
inline Term integer_product(const Factor& a, const Factor& b) {
  Term sums = a.bytes.apply(BatchMatMulParams{}, b.bytes, {DataType::int32});
  if (b.rest) sums = sums - b.rest * reduce(ReduceKind::sum, a.centred(), {-1});
  if (a.rest)
    sums = sums - a.rest * reduce(ReduceKind::sum, b.rest ? b.centred() - b.rest : b.centred(), {-2});
  return sums;
}

/// A list with an entry for each row of a matrix, as a column.
inline Term for_rows(const Term& list) { return list && list.rank() == 1 ? along_axis(list, 0, 2) : list; }

inline Term integer_matmul(const Term& a, const Term& a_zero, const Term& b, const Term& b_zero) {
  return with_vectors(a, b, [&](const Term& left, const Term& right) {
    return integer_product(Factor::of(left, for_rows(a_zero), a.type()), Factor::of(right, b_zero, a.type()));
  });
}

inline Terms convert_mat_mul_integer(const Node& node) {
  return integer_matmul(node[0], node.optional(2), node[1], node.optional(3));
}

/// The product of each group's filters with the patches of its channels.
inline Term integer_convolution(const Node& node, const Term& x, const Term& x_zero, const Term& filter,
                                Term filter_zero) {
  const Windows windows = filter_windows(node, x, filter);
  const int groups = group_count(node);
  const Term patches =
      merge_axes(split_axis(windows.patches(x, x_zero ? x_zero : x.like(0)), 1, groups), 2, 4);
  const Term rows = split_axis(merge_axes(filter, 1, filter.rank()), 0, groups);
  if (filter_zero && filter_zero.shape().size() > 1)
    filter_zero = reshape(filter_zero, {groups, ReshapeParams::infer, 1});
  const Term sums =
      integer_product(Factor::of(rows, filter_zero, x.type()), Factor::of(patches, x_zero, x.type()));
  return windows.unflatten(merge_axes(sums, 1, 3), x);
}

inline Terms convert_conv_integer(const Node& node) {
  return integer_convolution(node, node[0], node.optional(2), node[1], node.optional(3));
}

/// The inputs of QLinearConv and QLinearMatMul: two operands with a coding each, and the coding of the
/// result.
struct QLinear {
  Coding input;
  Coding weights;
  Coding output;

  explicit QLinear(const Node& node)
      : input{node[1], node[2]}, weights{node[4], node[5]}, output{node[6], node[7]} {}

  bool has_labels(std::optional<int> weight_axis) const {
    return input.label() && weights.label(weight_axis) && output.label();
  }
  OutputType output_type() const { return {output.zero_point.type(), *output.label()}; }

  /// The scales are those of the two operands, in shapes that broadcast against the sums.
  Term requantize(const Term& sums, const Term& input_scale, const Term& weight_scale) const {
    const auto wide = [](const Term& x) { return cast(x, DataType::float32); };
    return store_steps(wide(sums) * (wide(input_scale) * wide(weight_scale) / wide(output.scale)),
                       output.zero_point, output.zero_point.type());
  }
};

inline Terms convert_qlinear_conv(const Node& node) {
  const QLinear coding(node);
  const Term x = node.labelled(0);
  const Term filter = node[3];
  if (coding.has_labels(0) && coding.output_type().type == x.type()) {
    return convolve(node, relabel(x, *coding.input.label()), relabel(filter, *coding.weights.label(0)),
                    node.optional(8), filter_windows(node, x, filter), coding.output_type());
  }
  const Term sums = integer_convolution(node, node[0], node[2], filter, node[5]);
  const auto per_channel = [&](const Term& list) { return along_axis(list, 1, sums.rank()); };
  return coding.requantize(node.has(8) ? sums + per_channel(node[8]) : sums, coding.input.scale,
                           per_channel(coding.weights.scale));
}

inline Terms convert_qlinear_mat_mul(const Node& node) {
  const QLinear coding(node);
  const Term a = node.labelled(0);
  const Term b = node.labelled(3);
  const bool keeps_type = coding.output.zero_point.type() == a.type();
  if (keeps_type && can_pack(b) && coding.has_labels(1)) {
    return relabel(a, *coding.input.label())
        .apply(FullyConnectedParams{.transposed_weights = true, .keep_dims = true},
               relabel(b, *coding.weights.label(1)), coding.output_type());
  }
  if (keeps_type && b.type() == a.type() && coding.has_labels({})) {
    const auto multiply = [&](const Term& left, const Term& right) {
      return left.apply(BatchMatMulParams{}, right, coding.output_type());
    };
    return with_vectors(relabel(a, *coding.input.label()), relabel(b, *coding.weights.label()), multiply);
  }
  return with_vectors(node[0], node[3], [&](const Term& left, const Term& right) {
    return coding.requantize(integer_matmul(left, node[2], right, node[5]), for_rows(coding.input.scale),
                             coding.weights.scale);
  });
}

inline constexpr auto quantization_converters = std::to_array<Converter>({
    {"ConvInteger", convert_conv_integer, conv_attributes, Domain::stored},
    {"DequantizeLinear", convert_dequantize_linear, "axis block_size output_dtype", Domain::stored},
    {"DynamicQuantizeLinear", convert_dynamic_quantize_linear, "", Domain::stored},
    {"MatMulInteger", convert_mat_mul_integer, "", Domain::stored},
    {"QLinearConv", convert_qlinear_conv, conv_attributes, Domain::stored},
    {"QLinearMatMul", convert_qlinear_mat_mul, "", Domain::stored},
    {"QuantizeLinear", convert_quantize_linear, "axis block_size output_dtype saturate", Domain::stored},
});

}  // namespace weft::inline v1::detail::onnx

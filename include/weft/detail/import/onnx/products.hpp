#pragma once

// Matrix products.

#include <array>
#include <vector>

#include "weft/detail/import/onnx/block_products.hpp"

namespace weft::inline v1::detail::onnx {

/// Multiplies stacks of matrices. The kernels take no wide integers, whose products are spelt out.
inline Term multiply_matrices(const Term& a, const Term& b) {
  if (is_float(a.type())) return a.apply(BatchMatMulParams{}, b);
  return reduce(ReduceKind::sum, unsqueeze(a, std::vector{-1}) * unsqueeze(b, std::vector{-3}), {-2}, false);
}

/// As NumPy's `matmul`, it takes a vector on the left as a row, and one on the right as a column.
inline Term with_vectors(const Term& a, const Term& b, FunctionRef<Term(const Term&, const Term&)> multiply) {
  require_rank(a, 1);
  require_rank(b, 1);
  std::vector<int> added;
  if (a.rank() == 1) added.push_back(-2);
  if (b.rank() == 1) added.push_back(-1);
  return squeeze_axes(multiply(a.rank() == 1 ? unsqueeze(a, std::vector{0}) : a,
                               b.rank() == 1 ? unsqueeze(b, std::vector{1}) : b),
                      added);
}

/// Whether a matrix can be the weights of a FullyConnected.
inline bool can_pack(const Term& matrix) {
  return matrix.is_fixed() && matrix.rank() == 2 && matrix.shape().size() > 0;
}

inline Term matmul(const Term& a, const Term& b) {
  return with_vectors(a, b,
                      [](const Term& left, const Term& right) { return multiply_matrices(left, right); });
}

inline Terms convert_mat_mul(const Node& node) {
  if (const Term blocks = dequantized_blocks(node, 1, 1))
    return node[0].apply(FullyConnectedParams{.keep_dims = true}, blocks);
  const Term weights = compact_weights(node[1], 1);
  if (!is_8bit(weights.type()) || !can_pack(weights)) return matmul(node[0], node[1]);
  return node[0].apply(FullyConnectedParams{.transposed_weights = true, .keep_dims = true}, weights);
}

inline Terms convert_gemm(const Node& node) {
  const auto transposed_if = [](bool condition, const Term& x) {
    return condition ? move_axis(x, -1, -2) : x;
  };
  const Term a = transposed_if(node.flag("transA"), node[0]);
  const Term b = node[1];
  const bool has_outputs_first = node.flag("transB");
  const float alpha = node.real("alpha", 1);
  const float beta = node.real("beta", 1);
  const auto scaled = [](const Term& x, float factor) {
    return factor == 1 ? x
                       : cast(cast(x, is_float(x.type()) ? x.type() : DataType::float32) * factor, x.type());
  };
  const Term addend = node.has(2) && beta != 0 ? scaled(node[2], beta) : Term{};
  const auto finish = [&](const Term& product) {
    return addend ? scaled(product, alpha) + addend : scaled(product, alpha);
  };
  if (!can_pack(b) || !is_float(b.type())) return finish(matmul(a, transposed_if(has_outputs_first, b)));

  const int output_axis = has_outputs_first ? 0 : 1;
  const Term blocks = dequantized_blocks(node, 1, output_axis);
  const Term weights = blocks ? blocks : compact_weights(b, output_axis);
  const FullyConnectedParams params{.transposed_weights = !has_outputs_first && !blocks, .keep_dims = true};
  const Index outputs = b.shape()[output_axis];
  const bool is_bias = alpha == 1 && addend && addend.is_fixed() && addend.rank() <= a.rank() &&
                       (addend.shape() == Shape{outputs} || addend.shape() == Shape{1, outputs});
  if (is_bias) return a.apply(params, {weights, merge_axes(addend, 0, addend.rank())});
  return finish(a.apply(params, weights));
}

inline constexpr auto product_converters = std::to_array<Converter>({
    {"Gemm", convert_gemm, "alpha beta transA transB"},
    {"MatMul", convert_mat_mul},
});

}  // namespace weft::inline v1::detail::onnx

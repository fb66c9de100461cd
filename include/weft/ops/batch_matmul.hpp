#pragma once

#include <algorithm>
#include <array>

#include "weft/ops/fully_connected.hpp"

namespace weft::inline v1 {

struct BatchMatMulParams {
  /// Whether the left matrices are stored as [K, M].
  bool transpose_left = false;
  /// Whether the right matrices are stored as [N, K].
  bool transpose_right = false;
};

namespace detail {

/// Which matrix of an operand, whose batch axes broadcast, meets a matrix of the output.
inline Index broadcast_matrix(const Shape& operand, const Shape& output, Index matrix) {
  Index found = 0;
  for (int axis = operand.rank() - 3; axis >= 0; --axis) {
    const Index extent = output[axis + output.rank() - operand.rank()];
    if (operand[axis] > 1) found += matrix % extent * operand.size(axis + 1, operand.rank() - 2);
    matrix /= extent;
  }
  return found;
}

template <>
struct Definition<BatchMatMulParams> : Defaults<"BatchMatMul"> {
  using Types = TypeList<float, half, std::int8_t, std::uint8_t>;
  static constexpr int input_count = 2;

  /// The rows and columns of an operand's matrices, once transposed.
  static std::array<Index, 2> matrix(const Shape& shape, bool transposed) {
    require(shape.rank() >= 2, "an input has the shape ", shape, ", expected at least rank 2");
    const Index outer = shape[shape.rank() - 2];
    return transposed ? std::array{shape.back(), outer} : std::array{outer, shape.back()};
  }

  static Shape output_shape(const BatchMatMulParams& params, const Operands& operands) {
    const Shape& left = operands.inputs[0].shape;
    const Shape& right = operands.inputs[1].shape;
    const auto [rows, depth] = matrix(left, params.transpose_left);
    const auto [right_depth, columns] = matrix(right, params.transpose_right);
    require(depth == right_depth, "the right matrices have ", right_depth, " rows, expected ", depth);
    Shape shape;
    for (int back = std::max(left.rank(), right.rank()); back > 2; --back) {
      const Index a = back <= left.rank() ? left[left.rank() - back] : 1;
      const Index b = back <= right.rank() ? right[right.rank() - back] : 1;
      require(a == b || a == 1 || b == 1, "the inputs have the shapes ", left, " and ", right,
              ", expected batches that broadcast");
      shape.push_back(a == 1 ? b : a);
    }
    shape.push_back(rows);
    shape.push_back(columns);
    return shape;
  }

  /// An int32 output of 8-bit inputs takes the exact sums, whatever its scale.
  static bool gives_sums(const TensorInfo& input, const TensorInfo& output) {
    return is_8bit(input.type) && output.type == DataType::int32;
  }

  static void check_types(const BatchMatMulParams& params, const Operands& operands, Infos outputs) {
    const bool sums = gives_sums(operands.inputs[0], outputs[0]);
    Defaults::check_types(params, operands, sums ? Infos{} : outputs);
    require(!sums || outputs[0].quantization.zero_point == 0, "the output is int32 with the zero point ",
            outputs[0].quantization.zero_point, ", expected 0");
  }

  static Index macs(const BatchMatMulParams& params, const Operands& operands, Infos outputs) {
    return outputs[0].shape.size() * matrix(operands.inputs[0].shape, params.transpose_left)[1];
  }

  /// Each product is a 1x1 convolution: the left rows are its pixels, and the right matrix is its filter.
  static Convolution product(const BatchMatMulParams& params, const Shape& left, const Shape& right) {
    const auto [rows, depth] = matrix(left, params.transpose_left);
    const Index columns = matrix(right, params.transpose_right)[1];
    const Filter filter = params.transpose_right ? Filter::outputs_first(columns, {1, 1, 1}, depth)
                                                 : Filter::outputs_last({depth, columns}, {1, 1, 1}, depth);
    return Convolution::of_rows(filter, rows);
  }

  /// One matrix of a dense tensor, counted over its batch axes.
  template <class T>
  static TensorView<T> matrix_at(const TensorView<T>& tensor, Index index) {
    const TensorInfo info{
        tensor.type(), {tensor.shape()[tensor.rank() - 2], tensor.shape().back()}, tensor.quantization()};
    return {data_as(tensor) + index * info.bytes(), info};
  }

  static void reference(const BatchMatMulParams& params, const ReferenceCall& call) {
    const Shape& shape = call.outputs[0].shape();
    const Convolution conv = product(params, call.inputs[0].shape(), call.inputs[1].shape());
    for (Index index = 0; index < shape.size(0, shape.rank() - 2); ++index) {
      const auto operand = [&](const AnyConstView& input) {
        return matrix_at(input, broadcast_matrix(input.shape(), shape, index));
      };
      const AnyTensor left =
          params.transpose_left ? transposed(operand(call.inputs[0])) : AnyTensor(operand(call.inputs[0]));
      reference_convolution(conv, {},
                            {std::array{left.view()}, std::array{operand(call.inputs[1]), AnyConstView()},
                             std::array{matrix_at(call.outputs[0], index)}});
    }
  }

  /// Writes the transpose of a dense matrix.
  static void transpose(const AnyConstView& matrix, std::byte* target) {
    const Index rows = matrix.shape()[0];
    const Index columns = matrix.shape()[1];
    const auto element = static_cast<Index>(size_of(matrix.type()));
    for (Index row = 0; row < rows; ++row) {
      for (Index column = 0; column < columns; ++column) {
        std::copy_n(data_as(matrix) + (row * columns + column) * element, element,
                    target + (column * rows + row) * element);
      }
    }
  }

 private:
  static AnyTensor transposed(const AnyConstView& matrix) {
    AnyTensor result(
        TensorInfo{matrix.type(), {matrix.shape()[1], matrix.shape()[0]}, matrix.quantization()});
    transpose(matrix, data_as(result.view()));
    return result;
  }
};

}  // namespace detail

/// Multiplies [..., M, K] by [..., K, N], giving [..., M, N]. The leading axes broadcast. When the right
/// operand is one constant matrix, `FullyConnected` is faster, since it packs that once. In a graph, 8-bit
/// inputs may have an int32 output, which takes the exact sums.
template <detail::TypeOf<BatchMatMulParams> T, class Context = Cpu>
using BatchMatMul = detail::BinaryFunctor<BatchMatMulParams, T, Context>;

}  // namespace weft::inline v1

#pragma once

#include <algorithm>
#include <bit>

#include "weft/graph/layer.hpp"
#include "weft/ops/arg_min_max.hpp"
#include "weft/ops/concat.hpp"
#include "weft/ops/conv2d.hpp"
#include "weft/ops/conv3d.hpp"
#include "weft/ops/depthwise_conv2d.hpp"
#include "weft/ops/fully_connected.hpp"
#include "weft/ops/reduce.hpp"
#include "weft/ops/reshape.hpp"
#include "weft/ops/stack.hpp"
#include "weft/ops/strided_slice.hpp"
#include "weft/ops/transpose_conv2d.hpp"

namespace weft::inline v1::detail {

inline Shape ones(int rank) {
  Shape shape;
  for (int axis = 0; axis < std::clamp(rank, 0, Shape::max_rank); ++axis) shape.push_back(1);
  return shape;
}

/// The channels of the output of an operator that has a filter, or 0.
inline Index filter_outputs(const Operation& operation, const Operands& operands) {
  if (operands.weights.empty() || operands.weights[0].shape.rank() == 0) return 0;
  const Shape& filter = operands.weights[0].shape;
  if (const auto* const dense = operation.get_if<FullyConnectedParams>())
    return dense->transposed_weights ? filter.back() : filter[0];
  if (operation.get_if<DepthwiseConv2dParams>() || operation.get_if<Conv3dParams>()) return filter.back();
  return operation.get_if<Conv2dParams>() || operation.get_if<TransposeConv2dParams>() ? filter[0] : 0;
}

/// A stand-in for the output of a layer that cannot take its example shapes. It has the right rank and, where
/// the weights tell, the right channels, which is all that the layers after it need in order to be built.
inline Shape guess_shape(const Operation& operation, const Operands& operands) {
  Shape shape;
  for (const TensorInfo& input : operands.inputs) {
    if (input.shape.rank() > shape.rank()) shape = input.shape;
  }
  if (const auto* const reshape = operation.get_if<ReshapeParams>()) {
    shape = ones(static_cast<int>(reshape->shape.size()));
    for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = std::max(reshape->shape[axis], 1);
  } else if (const auto* const slice = operation.get_if<StridedSliceParams>()) {
    const int change = std::popcount(slice->new_axis_mask) - std::popcount(slice->shrink_axis_mask);
    if (change != 0) shape = ones(shape.rank() + change);
  } else if (const auto* const concat = operation.get_if<ConcatParams>()) {
    const int axis = concat->axis < 0 ? concat->axis + shape.rank() : concat->axis;
    if (axis < 0 || axis >= shape.rank()) return shape;
    shape[axis] = 0;
    for (const TensorInfo& input : operands.inputs) shape[axis] += input.shape[axis];
  } else if (operation.get_if<ArgMinMaxParams>()) {
    shape = ones(shape.rank() - 1);
  } else if (const auto* const reduce = operation.get_if<ReduceParams>(); reduce && !reduce->keep_dims) {
    shape = ones(reduce->axes.empty() ? 0 : shape.rank() - static_cast<int>(reduce->axes.size()));
  } else if (operation.get_if<StackParams>()) {
    shape = ones(shape.rank() + 1);
  } else if (const auto* const dense = operation.get_if<FullyConnectedParams>(); dense && !dense->keep_dims) {
    shape = ones(2);
  }
  const Index channels = filter_outputs(operation, operands);
  if (channels > 0 && shape.rank() > 0) shape[shape.rank() - 1] = channels;
  return shape;
}

}  // namespace weft::inline v1::detail

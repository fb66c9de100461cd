#pragma once

// The builtins that read a shape, change one, or make a tensor from one.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/import/common/range.hpp"
#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

inline std::vector<int> checked_target(std::vector<int> target) {
  const auto is_valid = [](int extent) { return extent >= ReshapeParams::infer; };
  require(std::all_of(target.begin(), target.end(), is_valid), "the new shape is ", target,
          ", expected dimensions or -1");
  return target;
}

/// Reshapes input 0 to a list, as the output.
///
/// Files fix the batch that they were exported with, unless they mark it as free. So that such a model can
/// take another batch, a first dimension that the file spells out, and that the reshape leaves as it is,
/// follows the input. Behind a free dimension it may change for other reasons, so there it follows only in
/// step with the batch of a resized input.
inline void emit_reshape(const Node& node, Value target) {
  const Value input = node.input(0);
  const Shape shape = node.shape(0);
  const std::optional<Index> first = node.builder().constant_front(target);
  const ReshapeParams start = reshape_to_rank(node.graph().info(target).shape.size());
  const Value batch_input = node.translation().target().batch_input;
  const bool is_free = node.builder().is_free(input) || node.builder().is_free(target);
  if (!is_free || !batch_input || first.value_or(-1) < 0) {
    const bool follows = !is_free && shape.rank() > 0 && first == shape[0];
    const auto set = [follows](ReshapeParams& params, const Sizes& sizes) {
      params.shape = checked_target(sizes.integers(0));
      if (follows) params.shape.at(0) = ReshapeParams::keep;
    };
    return node.emit_copy(from_values(start, 1, set), {input, target});
  }
  const auto set = [batch_in_file = node.graph().info(batch_input).shape[0]](ReshapeParams& params,
                                                                             const Sizes& sizes) {
    params.shape = checked_target(sizes.integers(0));
    const Shape& found = sizes.inputs[0].shape;
    const std::vector<int> resized = sizes.integers(1);
    if (params.shape.empty() || found.rank() == 0 || resized.empty()) return;
    const bool in_step =
        resized[0] != batch_in_file && found[0] * batch_in_file == Index{params.shape[0]} * resized[0];
    if (in_step) params.shape[0] = ReshapeParams::keep;
  };
  node.emit_copy(with_sizes(start, 2, set), {input, target, node.builder().shape_of(batch_input)});
}

inline Value list_constant(const Node& node, const Ints& values) {
  return node.graph().constant(Tensor<std::int32_t>::from({values.size()}, values), node.name());
}

/// Old files give the shape as an option, in which [0] means a scalar.
inline Value reshape_target(const Node& node) {
  constexpr Field<Ints> new_shape{0};
  if (node.has_input(1) && node.shape(1).rank() == 1) return node.input(1);
  const Ints target = node.option(new_shape);
  return list_constant(node, target == Ints{0} ? Ints{} : target);
}

inline void convert_reshape(const Node& node) { emit_reshape(node, reshape_target(node)); }

inline void convert_squeeze(const Node& node) {
  constexpr Field<Ints> squeezed_axes{0};
  node.emit_copy(squeeze(node.shape(0).rank(), node.option(squeezed_axes)), {node.input(0)});
}

inline void convert_expand_dims(const Node& node) {
  node.emit_copy(expand_dims(node.shape(0).rank()), {node.input(0), node.input(1)});
}

/// The type of an output that holds sizes.
inline DataType size_type(const Node& node) {
  const DataType type = node.output_type().type;
  node.check(type == DataType::int32 || type == DataType::int64, "the output is ", type,
             ", expected int32 or int64");
  return type;
}

inline void convert_shape(const Node& node) {
  constexpr Field<std::uint8_t> output_type{0};
  node.check_output_type(output_type);
  node.set_outputs({node.builder().shape_of(node.stored_input(0), size_type(node))});
}

inline void convert_rank(const Node& node) {
  AnyTensor rank(TensorInfo{size_type(node)});
  store_integer(rank, 0, node.rank(0));
  node.set_outputs({node.graph().constant(std::move(rank), node.name())});
}

inline void convert_range(const Node& node) {
  node.set_outputs({add_range(node.builder(), node.input(0), node.input(1), node.input(2), node.name())});
}

inline void convert_broadcast_args(const Node& node) {
  const Index rank = std::max(node.shape(0).size(), node.shape(1).size());
  node.emit(common_shape(size_type(node), rank), {node.input(0), node.input(0), node.input(1)});
}

/// A batch that is broadcast to itself follows the input, as in a reshape.
inline void emit_broadcast(const Node& node, int slot, int target_slot) {
  const Value input = node.input(slot);
  const Shape shape = node.shape(slot);
  const Index rank = node.shape(target_slot).size();
  const bool keeps_batch = rank > 0 && shape.rank() == rank && !node.builder().is_free(input) &&
                           node.builder().constant_front(node.input(target_slot)) == shape[0];
  node.emit_copy(broadcast_to(keeps_batch),
                 {node.add(align_to_rank(rank), {input}), node.input(target_slot)});
}

inline void convert_broadcast_to(const Node& node) { emit_broadcast(node, 0, 1); }
inline void convert_fill(const Node& node) { emit_broadcast(node, 1, 0); }

inline void convert_zeros_like(const Node& node) {
  const auto set = [](FillParams& params, const Sizes& sizes) { params.shape = Shape(sizes.integers(0)); };
  node.emit(from_values(FillParams{node.shape(0)}, 1, set), {node.builder().shape_of(node.stored_input(0))});
}

inline constexpr auto shape_builtins = std::to_array<Builtin>({
    {"BROADCAST_ARGS", convert_broadcast_args},
    {"BROADCAST_TO", convert_broadcast_to},
    {"EXPAND_DIMS", convert_expand_dims},
    {"FILL", convert_fill},
    {"RANGE", convert_range},
    {"RANK", convert_rank},
    {"RESHAPE", convert_reshape},
    {"SHAPE", convert_shape},
    {"SQUEEZE", convert_squeeze},
    {"ZEROS_LIKE", convert_zeros_like},
});

}  // namespace weft::inline v1::detail::tflite

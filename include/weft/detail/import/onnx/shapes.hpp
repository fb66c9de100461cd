#pragma once

// The operators that read a shape, change one, or make a tensor from one.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string_view>

#include "weft/detail/import/common/range.hpp"
#include "weft/detail/import/onnx/node.hpp"

namespace weft::inline v1::detail::onnx {

inline Terms convert_constant(const Node& node) {
  require(node.file().attributes.size() == 1, "it has ", node.file().attributes.size(),
          " attributes, expected 1");
  const std::string_view kind = node.file().attributes[0].name;
  const Attribute& value = node.required(kind);
  if (kind == "value_int") return node.site().constant(Tensor<Index>::from({}, value.integers));
  if (kind == "value_ints") return node.site().list(value.integers);
  if (kind == "value_float") return node.site().scalar(node.real(kind, 0), DataType::float32);
  if (kind == "value_floats")
    return node.site().constant(Tensor<float>::from({value.reals.size()}, value.reals));
  require(value.tensor != nullptr, "its value is no tensor");
  node.bind({{.tensor = value.tensor.get()}});
  return {};
}

inline Terms convert_constant_of_shape(const Node& node) {
  const Attribute* const given = node.attribute("value");
  if (given == nullptr) return filled(node[0], 0, DataType::float32);
  require(given->tensor != nullptr, "its value is no tensor");
  const StoredTensor stored = node.scope().import().tensors.read(*given->tensor);
  const AnyConstView& value = stored.view;
  require(value.size() == 1, "its value is ", value.info(), ", expected one element");
  const auto number = load_element<double>(value, 0);
  const bool fits_a_double = value.type() != DataType::int64 || std::abs(number) < 0x1p53;
  return fits_a_double ? filled(node[0], number, value.type())
                       : expand(reshape(node.site().constant(AnyTensor(value)), {}), node[0]);
}

inline Terms convert_identity(const Node& node) {
  require(node.input_count() == 1, "it has ", node.input_count(), " inputs, expected 1");
  node.bind({node.scope().binding(node.file().inputs[0])});
  return {};
}

inline Terms convert_dropout(const Node& node) {
  const auto is_zero = [&](int slot) { return node.has(slot) && node[slot].scalar() == 0.0; };
  require<Unsupported>(!node.has(2) || is_zero(2) || is_zero(1),
                       "it may be in training mode, expected inference");
  const DataType mask_type = node.opset() < 10 ? node[0].type() : DataType::boolean;
  return {node.labelled(0), node.wants(1) ? filled(shape_list(node[0]), 1, mask_type) : Term{}};
}

inline Terms convert_shape(const Node& node) {
  const Term shape = shape_list(node.labelled(0));
  const Cut cut{.begin = node.integer("start", 0), .end = node.integer("end", to_the_end)};
  return cut.begin == 0 && cut.end == to_the_end ? shape : slice(shape, cut);
}

inline Terms convert_size(const Node& node) {
  return reduce(ReduceKind::prod, shape_list(node.labelled(0)), {}, false);
}

inline Terms convert_reshape(const Node& node) {
  const Index rank = node[1].shape().size();
  require_room(rank);
  const auto set = [rank, keeps_zeros = node.flag("allowzero")](ReshapeParams& params, const Sizes& sizes) {
    params.shape = sizes.integers(0, rank);
    for (int& extent : params.shape) {
      require(extent >= ReshapeParams::infer, "the new shape is ", sizes.integers(0),
              ", expected dimensions or -1");
      if (extent == 0 && !keeps_zeros) extent = ReshapeParams::keep;
    }
  };
  return node.moved(0).apply(from_values(reshape_to_rank(rank), 1, set), node[1]);
}

/// The matrix whose rows start at an axis.
inline Term flatten(const Term& x, int axis) {
  if (axis != x.rank()) axis = x.axis(axis);
  return reshape(x, 2, {}, [axis](std::span<const Shape> shapes) {
    return Shape{shapes[0].size(0, axis), shapes[0].size(axis, shapes[0].rank())};
  });
}

inline Terms convert_flatten(const Node& node) { return flatten(node.moved(0), node.integer("axis", 1)); }
inline Terms convert_unsqueeze(const Node& node) { return unsqueeze(node.moved(0), node.list(1, "axes")); }

inline Terms convert_squeeze(const Node& node) {
  const Term x = node.moved(0);
  const Term axes = node.list(1, "axes");
  const Index count = axes.shape().size();
  require(count <= x.rank(), "it has ", count, " axes, expected at most ", x.rank());
  if (count == 0) {
    node.bind({{.value = x.apply(squeeze(x.rank(), {})).value(), .has_open_rank = !x.has_fixed_shape()}});
    return {};
  }
  if (axes.is_constant())
    return squeeze_axes(x, Sizes{.values = std::array{axes.layer().view()}}.integers(0));
  const auto set = [count](ReshapeParams& params, const Sizes& sizes) {
    params.shape = squeezed(sizes.inputs[0].shape, sizes.integers(0, count));
  };
  const TensorInfo hint{x.type(), ones(x.rank() - static_cast<int>(count))};
  return node.site().add(with_sizes(reshape_to_rank(hint.shape.rank()), 1, set), {x, axes}, {}, {&hint, 1});
}

inline Terms convert_expand(const Node& node) { return expand(node[0], node[1]); }

/// A range that leads away from its limit is empty, and each element is computed from the start.
inline Terms convert_range(const Node& node) {
  const Term start = node[0];
  const Term step = node[2];
  const Terms bounds{start, node[1], step};
  const auto count_up = [](const Sizes& sizes) {
    const double length = visit_type<PlainNumbers>(sizes.values[0].type(), [&]<class T>(T) {
      const auto [first, limit, stride] = range_bounds<T>(sizes.values);
      require(stride != 0, "the step is 0");
      return std::max(range_length(first, limit, stride), 0.0);
    });
    require<ResourceError>(length <= static_cast<double>(limits().tensor_elements), "the range has ", length,
                           " elements, past the limit of ", limits().tensor_elements);
    return tabulate<Index>({static_cast<Index>(length)}, [](const Coordinates& at) { return at[0]; });
  };
  Term range = cast(planned(DataType::int64, 1, start, bounds, count_up), start.type());
  if (step.scalar() != 1.0) range = range * reshape(step, {});
  return start.scalar() == 0.0 ? range : range + reshape(start, {});
}

/// For each place of the matrices in the last two axes, its column less its row.
inline Term diagonal_numbers(const Term& x) { return positions(x, -1) - along_axis(positions(x, -2), 0, 2); }

inline Terms convert_eye_like(const Node& node) {
  require_rank(node[0], 2, 2);
  return cast(equal(diagonal_numbers(node[0]), node.integer("k", 0)),
              node.element_type("dtype", node[0].type()));
}

inline Terms convert_trilu(const Node& node) {
  const Term diagonals = diagonal_numbers(node[0]);
  const Term last = node.has(1) ? node[1] : diagonals.like(0);
  return select(node.flag("upper", true) ? diagonals >= last : diagonals <= last, node[0], 0);
}

inline constexpr auto shape_converters = std::to_array<Converter>({
    {"Constant", convert_constant, "value value_float value_floats value_int value_ints", Domain::stored},
    {"ConstantOfShape", convert_constant_of_shape, "value", Domain::stored},
    {"Dropout", convert_dropout, "ratio seed", Domain::stored},
    {"Expand", convert_expand, "", Domain::stored},
    {"EyeLike", convert_eye_like, "dtype k", Domain::stored},
    {"Flatten", convert_flatten, "axis", Domain::stored},
    {"Identity", convert_identity, "", Domain::stored},
    {"Range", convert_range, "stash_type", Domain::wide},
    {"Reshape", convert_reshape, "allowzero", Domain::stored},
    {"Shape", convert_shape, "end start", Domain::stored},
    {"Size", convert_size, "", Domain::stored},
    {"Squeeze", convert_squeeze, "axes", Domain::stored},
    {"Trilu", convert_trilu, "upper", Domain::stored},
    {"Unsqueeze", convert_unsqueeze, "axes", Domain::stored},
});

}  // namespace weft::inline v1::detail::onnx

#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <iterator>
#include <numeric>
#include <vector>

#include "weft/ops/slice.hpp"

namespace weft::inline v1 {

/// Give one of `parts`, `sizes` and `views`.
struct SplitterParams {
  /// The axis that `parts` or `sizes` cuts.
  int axis = 0;
  /// A number of equal parts.
  int parts = 0;
  /// The length of each part. One may be -1, for whatever remains.
  std::vector<int> sizes{};
  /// A box for each output. Boxes may cut several axes, overlap and leave gaps.
  std::vector<SliceParams> views{};
  /// Drops `axis`, on which each output must have the length 1. This undoes a Stack.
  bool remove_axis = false;
};

template <>
struct detail::Definition<SplitterParams> : MovementDefinition<"Splitter"> {
  static int output_count(const SplitterParams& params) {
    const int ways = int{params.parts != 0} + int{!params.sizes.empty()} + int{!params.views.empty()};
    require(ways == 1 && params.parts >= 0, "found ", params.parts, " parts, ", params.sizes.size(),
            " sizes and ", params.views.size(), " views, expected a positive number of just one kind");
    return params.parts + static_cast<int>(params.sizes.size() + params.views.size());
  }

  static void check_setup(const SplitterParams& params, DataType /*type*/, Infos /*weights*/) {
    output_count(params);
  }

  static Shape output_shape(const SplitterParams& params, const Operands& operands, int index) {
    require(index >= 0 && index < output_count(params), "the output's index is ", index, ", expected 0 to ",
            output_count(params) - 1);
    const Shape shape = region(params, operands.inputs[0].shape, index).shape;
    if (!params.remove_axis) return shape;
    const int axis = require.axis(params.axis, shape.rank());
    require(shape[axis] == 1, "a part has the shape ", shape, ", expected the length 1 on axis ", axis,
            ", which is removed");
    return without_axis(shape, axis);
  }

  static MovedOutputs move_axes(SplitterParams& params, const AxisMap& map) {
    if (params.remove_axis) return std::nullopt;
    params.axis = map.moved_axis(params.axis);
    for (SliceParams& view : params.views) Definition<SliceParams>::move_axes(view, map);
    return map;
  }

  static void reference(const SplitterParams& params, const ReferenceCall& call) {
    for (int index = 0; const AnyView& output : call.outputs) {
      const Region box = region(params, call.inputs[0].shape(), index++);
      const AnyView part(output.data(), {output.type(), box.shape, output.quantization()});
      pull_elements(call.inputs[0], part, [&](const Coordinates& at) { return box.outer(at); });
    }
  }

  static void describe(const SplitterParams& params, Infos inputs, Infos outputs, MoveList& moves) {
    const Shape& whole = inputs[0].shape;
    for (int index = 0; index < std::ssize(outputs); ++index) {
      moves.add({.copy = region(params, whole, index).copy_out_of(whole), .output = index});
    }
  }

 private:
  static Region region(const SplitterParams& params, const Shape& whole, int index) {
    if (!params.views.empty()) {
      return Region::of(require, whole, params.views[index].begin, params.views[index].size);
    }
    const int axis = require.axis(params.axis, whole.rank());
    Region part{.shape = whole};
    if (params.parts > 0) {
      require(whole[axis] % params.parts == 0, "parts is ", params.parts, ", expected a divisor of ",
              whole[axis]);
      part.shape[axis] /= params.parts;
      part.origin[axis] = index * part.shape[axis];
      return part;
    }
    const Index rest = remainder(params.sizes, whole[axis]);
    const auto length = [&](int which) -> Index {
      return params.sizes[which] < 0 ? rest : params.sizes[which];
    };
    for (int earlier = 0; earlier < index; ++earlier) part.origin[axis] += length(earlier);
    part.shape[axis] = length(index);
    return part;
  }

  /// What a size of -1 stands for.
  static Index remainder(const std::vector<int>& sizes, Index extent) {
    const Index open = std::count(sizes.begin(), sizes.end(), -1);
    require(open <= 1 && *std::min_element(sizes.begin(), sizes.end()) >= -1, "sizes is ", sizes,
            ", expected no negative entry but a single -1");
    const Index rest = extent - std::accumulate(sizes.begin(), sizes.end(), open);
    require(open == 1 ? rest >= 0 : rest == 0, "sizes is ", sizes, ", expected a sum of ", extent);
    return rest;
  }
};

/// Cuts a tensor into several: `split(input, {a, b})`. The list may also be any array, vector or span of
/// tensors or views.
template <detail::TypeOf<SplitterParams> T, class Context = Cpu>
class Splitter : public detail::Functor<SplitterParams, T, Context> {
  using Input = typename Context::template View<const T>;
  using Output = typename Context::template View<T>;

 public:
  Splitter(const Context& context, const SplitterParams& params)
      : detail::Functor<SplitterParams, T, Context>(context, params) {}

  int output_count() const { return detail::Definition<SplitterParams>::output_count(this->params()); }

  /// The shape of the output with this index.
  Shape output_shape(const Shape& input, int index) const {
    return this->erased().output_shape(std::array{TensorInfo{data_type_of<T>, input}}, index);
  }

  /// Plans ahead of the first call, for tensors with these `info()`s.
  template <class List = std::initializer_list<TensorInfo>>
  void prepare(const TensorInfo& input, const List& outputs) {
    outputs_.reserve(std::size(outputs));
    this->erased().prepare(std::array{input}, detail::Infos(std::data(outputs), std::size(outputs)));
  }

  template <class List = std::initializer_list<Output>>
  void operator()(const Input& input, List&& outputs) {
    outputs_.clear();
    for (auto& output : outputs) add(output);
    this->erased()(std::array<detail::InputOf<Context>, 1>{input}, outputs_);
    outputs_.clear();
  }

 private:
  void add(const Output& output) { outputs_.push_back(output); }

  /// Kept between calls for its capacity alone.
  std::vector<detail::OutputOf<Context>> outputs_;
};

}  // namespace weft::inline v1

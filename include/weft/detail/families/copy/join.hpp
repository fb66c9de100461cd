#pragma once

#include <array>
#include <initializer_list>
#include <iterator>
#include <span>
#include <vector>

#include "weft/detail/families/copy/region.hpp"

namespace weft::inline v1::detail {

/// The base of Concat and Stack, whose inputs may differ from the output in scale and zero point.
template <Name Title>
struct JoinDefinition : MovementDefinition<Title> {
  using MovementDefinition<Title>::require;

  static constexpr int input_count = variadic;

  static void check_types(const auto& params, const Operands& operands, Infos outputs) {
    Defaults<Title>::check_types(params, operands, outputs);
    const Quantization& wanted = outputs[0].quantization;
    for (const TensorInfo& input : operands.inputs) {
      if (input.quantization == wanted) continue;
      require(input.quantization.is_quantized() && wanted.is_quantized(), "an input has ", input.quantization,
              " and the output has ", wanted, ", expected both or neither to be quantised");
      require.template type_among<QuantizedTypes>(input, "an input that is requantised");
    }
  }

  static void describe(const auto& params, Infos inputs, Infos outputs, MoveList& moves) {
    const Shape& whole = outputs[0].shape;
    const Index rows = whole.size(0, require.axis(params.axis, whole.rank()));
    Index column = 0;
    for (int index = 0; const TensorInfo& input : inputs) {
      const Index columns = input.shape.size() / rows;
      StridedCopy copy{.to_offset = column};
      copy.push_back({rows, columns, whole.size() / rows});
      copy.push_back({columns, 1, 1});
      moves.add({.copy = copy, .input = index++});
      column += columns;
    }
  }
};

/// `op({a, b, c}, output)`. The list may also be any array, vector or span of tensors or views.
template <class Params, class T, class Context>
class JoinFunctor : public Functor<Params, T, Context> {
  using Input = typename Context::template View<const T>;
  using Output = typename Context::template View<T>;

 public:
  explicit JoinFunctor(const Context& context, const Params& params = {})
      : Functor<Params, T, Context>(context, params) {}

  /// The shape of the output for inputs of these shapes.
  template <class Shapes = std::initializer_list<Shape>>
  Shape output_shape(const Shapes& shapes) const {
    std::vector<TensorInfo> inputs;
    for (const Shape& shape : shapes) inputs.push_back({data_type_of<T>, shape});
    return this->erased().output_shape(inputs);
  }

  /// Plans ahead of the first call, for tensors with these `info()`s.
  template <class List = std::initializer_list<TensorInfo>>
  void prepare(const List& inputs, const TensorInfo& output) {
    inputs_.reserve(std::size(inputs));
    this->erased().prepare(Infos(std::data(inputs), std::size(inputs)), std::array{output});
  }

  template <class List = std::initializer_list<Input>>
  void operator()(const List& inputs, const Output& output) {
    inputs_.clear();
    for (const auto& input : inputs) add(input);
    this->erased()(inputs_, std::array<OutputOf<Context>, 1>{output});
    inputs_.clear();
  }

 private:
  void add(const Input& input) { inputs_.push_back(input); }

  /// Kept between calls for its capacity alone.
  std::vector<InputOf<Context>> inputs_;
};

}  // namespace weft::inline v1::detail

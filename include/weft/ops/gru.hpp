#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "weft/detail/families/recurrent/layout.hpp"
#include "weft/detail/operator/elements.hpp"
#include "weft/detail/operator/host_only.hpp"
#include "weft/ops/common/functor.hpp"

namespace weft::inline v1 {

struct GruParams {
  /// Whether the input and the output are [T, B, *], and not [B, T, *].
  bool time_major = false;
  /// Whether the reset gate scales the state's product, as in PyTorch and Keras, or the state ahead of it.
  bool reset_after = true;
};

/// The float tensors of a GRU with I inputs and U units. The reset gate, the update gate and the candidate
/// are stacked along the rows in that order, as in a `torch.nn.GRU`.
struct GruWeights {
  AnyConstView input{};           ///< [3U, I]
  AnyConstView recurrent{};       ///< [3U, U]
  AnyConstView input_bias{};      ///< [3U], optional
  AnyConstView recurrent_bias{};  ///< [3U], optional
};

/// The inputs are x and the state [B, U], and the outputs y and the new state.
template <>
struct detail::Definition<GruParams> : HostDefinition<"Gru"> {
  using Types = TypeList<float>;
  enum Weight : int { input_weights, recurrent_weights, input_bias, recurrent_bias };
  enum Gate : int { reset_gate, update_gate, candidate, gate_count };
  static constexpr int input_count = 2;
  static constexpr int weight_count = 4;

  static int output_count(const GruParams& /*params*/) { return 2; }

  static lstm::Sequence sequence(const GruParams& params, const Shape& input) {
    return {params.time_major ? LstmForm::time_major : LstmForm::batch_major, input};
  }

  static void check_setup(const GruParams& /*params*/, DataType /*type*/, Infos weights) {
    constexpr std::array roles{"the input matrix", "the recurrent matrix", "the input bias",
                               "the recurrent bias"};
    for (const Weight matrix : {input_weights, recurrent_weights}) {
      require.type(weights[matrix], roles[matrix], DataType::float32);
      require.rank(weights[matrix], roles[matrix], 2);
      require.positive(weights[matrix].shape[1], "the length of a matrix's rows");
    }
    const Index rows = gate_count * weights[recurrent_weights].shape[1];
    for (const Weight matrix : {input_weights, recurrent_weights})
      require.shape(weights[matrix], roles[matrix], {rows, weights[matrix].shape[1]});
    for (const Weight bias : {input_bias, recurrent_bias}) {
      if (!weights[bias].present()) continue;
      require.type(weights[bias], roles[bias], DataType::float32);
      require.shape(weights[bias], roles[bias], {rows});
    }
  }

  static Shape output_shape(const GruParams& params, const Operands& operands, int index) {
    const Shape& input = operands.inputs[0].shape;
    const Index units = operands.weights[recurrent_weights].shape[1];
    require.shape(operands.inputs[0], "the input",
                  {input[0], input[1], operands.weights[input_weights].shape[1]});
    require.shape(operands.inputs[1], "the state", {sequence(params, input).batch, units});
    return index == 0 ? Shape{input[0], input[1], units} : operands.inputs[1].shape;
  }

  static Index macs(const GruParams& /*params*/, const Operands& operands, Infos /*outputs*/) {
    return operands.inputs[0].shape.size(0, 2) *
           (operands.weights[input_weights].shape.size() + operands.weights[recurrent_weights].shape.size());
  }

  static void reference(const GruParams& params, const ReferenceCall& call) {
    const lstm::Sequence rows = sequence(params, call.inputs[0].shape());
    const Index units = call.inputs[1].shape()[1];
    for (Index item = 0; item < rows.batch; ++item) {
      const float* const first = data_as<float>(call.inputs[1]) + item * units;
      std::vector<float> state(first, first + units);
      for (Index step = 0; step < rows.steps; ++step) {
        const Index row = rows.row(step, item);
        state = next_state(params, call.weights,
                           data_as<float>(call.inputs[0]) + row * call.inputs[0].shape()[2], state);
        std::copy(state.begin(), state.end(), data_as<float>(call.outputs[0]) + row * units);
      }
      std::copy(state.begin(), state.end(), data_as<float>(call.outputs[1]) + item * units);
    }
  }

 private:
  static double affine(const AnyConstView& matrix, const AnyConstView& bias, Index row,
                       const float* operand) {
    const Index length = matrix.shape()[1];
    double sum = bias.info().present() ? data_as<float>(bias)[row] : 0;
    for (Index at = 0; at < length; ++at)
      sum += double{data_as<float>(matrix)[row * length + at]} * operand[at];
    return sum;
  }

  static std::vector<float> next_state(const GruParams& params, Weights weights, const float* input,
                                       const std::vector<float>& state) {
    const Index units = std::ssize(state);
    const auto of_input = [&](Gate gate, Index unit) {
      return affine(weights[input_weights], weights[input_bias], gate * units + unit, input);
    };
    const auto of_state = [&](Gate gate, Index unit, const std::vector<float>& operand) {
      return affine(weights[recurrent_weights], weights[recurrent_bias], gate * units + unit, operand.data());
    };
    const auto opening = [&](Gate gate, Index unit) {
      return 1 / (1 + std::exp(-of_input(gate, unit) - of_state(gate, unit, state)));
    };
    std::vector<float> operand = state;
    for (Index unit = 0; !params.reset_after && unit < units; ++unit)
      operand[unit] *= static_cast<float>(opening(reset_gate, unit));
    std::vector<float> next(units);
    for (Index unit = 0; unit < units; ++unit) {
      const double recalled =
          of_state(candidate, unit, operand) * (params.reset_after ? opening(reset_gate, unit) : 1);
      const double kept = opening(update_gate, unit);
      next[unit] = static_cast<float>(kept * state[unit] +
                                      (1 - kept) * std::tanh(of_input(candidate, unit) + recalled));
    }
    return next;
  }
};

/// What a GRU carries from call to call. It is a value: copy it to save it, and assign it to restore it.
template <class T>
struct GruState {
  /// The last output, [B, U].
  Tensor<T> output;

  /// As at the start of a stream.
  void reset() { std::fill(output.begin(), output.end(), T{}); }
};

/// T steps of a gated recurrent unit, from [B, T, I] to [B, T, U]: `gru(input, state, output)`.
template <detail::TypeOf<GruParams> T, class Context = Cpu>
class Gru : public detail::Functor<GruParams, T, Context> {
 public:
  using State = GruState<T>;

  /// Validates and packs. The caller may then free the weights.
  WEFT_INLINE Gru(const Context& context, const GruParams& params, const GruWeights& weights)
      : detail::Functor<GruParams, T, Context>(
            context, params, {weights.input, weights.recurrent, weights.input_bias, weights.recurrent_bias}),
        units_(weights.recurrent.shape().back()) {}

  /// The state at the start of `batch` streams.
  State make_state(std::int64_t batch = 1) const { return {Tensor<T>({batch, units_})}; }

  /// The shape of the output for an input of this shape.
  Shape output_shape(const Shape& input) const {
    const Shape state{detail::Definition<GruParams>::sequence(this->params(), input).batch, units_};
    return this->erased().output_shape(
        std::array{TensorInfo{data_type_of<T>, input}, TensorInfo{data_type_of<T>, state}});
  }

  /// Plans ahead of the first call, for tensors with these `info()`s.
  void prepare(const TensorInfo& input, const State& state, const TensorInfo& output) {
    this->erased().prepare(std::array{input, state.output.info()}, std::array{output, state.output.info()});
  }

  /// Writes the output, and advances the state.
  void operator()(const TensorView<const T>& input, State& state, const TensorView<T>& output) {
    this->erased()(std::array<AnyConstView, 2>{input, state.output.view()},
                   std::array<AnyView, 2>{output, state.output.view()});
  }

 private:
  std::int64_t units_;
};

}  // namespace weft::inline v1

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

/// The options of LSTM and UNIDIRECTIONAL_SEQUENCE_LSTM, which differ from the fourth field on.
struct LstmFields {
  static constexpr Field<FusedActivation> activation{0};
  static constexpr Field<float> cell_clip{1};
  static constexpr Field<float> projection_clip{2};
  static constexpr Field<bool> basic_kernel{3};
  static constexpr Field<bool> time_major{3};
  static constexpr Field<bool> diagonal_recurrence{5};
};

/// The inputs of a full LSTM are x and the weights in weft's order, with the two states ahead of the
/// layer normalisation's weights.
inline constexpr int lstm_state_slot = 1 + lstm::norm_weights[lstm::input_gate];

inline Value lstm_weight(const Node& node, int position) {
  return node.weights(1 + position + (1 + position >= lstm_state_slot ? 2 : 0));
}

inline LstmActivation lstm_activation(const Node& node) {
  constexpr std::array by_code{LstmActivation::none, LstmActivation::relu, LstmActivation::relu1,
                               LstmActivation::relu6, LstmActivation::tanh};
  if (!is_float(node.info(0).type)) return LstmActivation::tanh;  // the integer kernels ignore the option
  const int code = static_cast<int>(node.option(LstmFields::activation));
  node.check<Unsupported>(code >= 0 && code < std::ssize(by_code), "the activation has the code ", code,
                          ", expected none, a ReLU or tanh");
  return by_code[code];
}

/// The intermediate tensors hold the scales of the four gates and of the hidden values. A model that needs
/// none of them may leave them out.
inline LstmScales lstm_scales(const Node& node) {
  const int count = node.intermediate_count();
  const bool normalized = node.has_input(lstm_state_slot + 2 + lstm::forget_gate);
  if (is_float(node.info(0).type) || (count == 0 && !normalized)) return {};
  node.check<Unsupported>(count == lstm::gate_count + 1, "it has ", count, " intermediate tensors, expected ",
                          lstm::gate_count + 1);
  const auto scale = [&](lstm::Gate gate) { return node.intermediate(gate).info.quantization.scale; };
  const TensorInfo hidden = node.intermediate(lstm::gate_count).info;
  return {scale(lstm::input_gate), scale(lstm::forget_gate), scale(lstm::cell_gate), scale(lstm::output_gate),
          hidden.type == node.info(0).type ? hidden.quantization : Quantization{}};
}

/// Adds the layer, and moves its state on. `state_slots` are the node's inputs that hold that.
template <class Params>
std::vector<Value> add_lstm_layer(const Node& node, const Params& params, std::array<int, 2> state_slots,
                                  const std::vector<Value>& weights) {
  std::vector<TensorInfo> infos;
  for (const Value weight : weights) infos.push_back(node.graph().info(weight));
  const lstm::Cell cell(infos);
  const BatchAxis batch{node.input(0), lstm::batch_axis(Definition<Params>::options(params).form)};
  std::vector<Value> inputs{batch.of, node.state(state_slots[0], cell.outputs, batch),
                            node.state(state_slots[1], cell.units, batch)};
  inputs.insert(inputs.end(), weights.begin(), weights.end());
  const TensorInfo output = node.graph().info(inputs[lstm::output_state]);
  std::vector<Value> outputs = node.add_layer(params, inputs, {{output.type, output.quantization}});
  node.update_state(state_slots[0], outputs[lstm::output_state]);
  node.update_state(state_slots[1], outputs[lstm::cell_state]);
  return outputs;
}

template <class Params>
void emit_full_lstm(const Node& node, const Params& params) {
  std::vector<Value> weights(lstm::weight_count);
  for (int position = 0; Value & weight : weights) weight = lstm_weight(node, position++);
  node.set_outputs(
      {add_lstm_layer(node, params, {lstm_state_slot, lstm_state_slot + 1}, weights)[lstm::data]});
}

/// The basic kernel takes x, the output state, one matrix [4U, I + U], a bias [4U] and the cell state. It
/// gives the output, the cell state and two tensors of scratch.
inline void convert_basic_lstm(const Node& node) {
  using namespace lstm;
  constexpr std::array order{input_gate, cell_gate, forget_gate, output_gate};
  node.check<Unsupported>(node.option(LstmFields::activation) == FusedActivation::tanh &&
                              node.option(LstmFields::cell_clip) == 0 &&
                              node.option(LstmFields::projection_clip) == 0,
                          "the basic kernel has a clip or another activation, expected only tanh");
  const AnyConstView matrix = node.constant(2);
  const AnyConstView bias = node.constant(3);
  const Index inputs = node.shape(0, 2).back();
  const Index units = node.shape(2, 2)[0] / gate_count;
  node.check(units > 0 && matrix.shape() == Shape{gate_count * units, inputs + units} &&
                 bias.shape() == Shape{gate_count * units} && !matrix.quantization().is_per_channel() &&
                 !bias.quantization().is_per_channel(),
             "the weights are ", matrix.info(), " and the bias ", bias.info(),
             ", expected four gates with one scale for rows of ", inputs);
  const auto cut = [&](const AnyConstView& whole, Index first, const Shape& shape) {
    const AnyConstView part(data_as(whole) + first * size_of(whole.type()),
                            {whole.type(), shape, whole.quantization()});
    return node.graph().constant(part.with_strides(whole.strides()));
  };
  std::vector<Value> weights(weight_count);
  for (Index row = 0; const Gate gate : order) {
    weights[input_weights[gate]] = cut(matrix, row * (inputs + units), {units, inputs});
    weights[recurrent_weights[gate]] = cut(matrix, row * (inputs + units) + inputs, {units, units});
    weights[gate_bias[gate]] = cut(bias, row, {units});
    row += units;
  }
  constexpr std::array state_slots{1, 4};
  const std::vector<Value> outputs = is_float(matrix.type())
                                         ? add_lstm_layer(node, LstmParams{}, state_slots, weights)
                                         : add_lstm_layer(node, QuantizedLstmParams{}, state_slots, weights);
  node.check(node.output_count() >= 2, "it has one output, expected the cell state too");
  node.set_output(0, outputs[data]);
  node.set_output(1, outputs[cell_state]);
}

/// A clip that is not positive means none.
inline float lstm_clip(const Node& node, Field<float> field) { return std::max(node.option(field), 0.0F); }

inline void convert_lstm(const Node& node) {
  if (node.option(LstmFields::basic_kernel)) return convert_basic_lstm(node);
  const float cell_clip = lstm_clip(node, LstmFields::cell_clip);
  const float projection_clip = lstm_clip(node, LstmFields::projection_clip);
  if (is_float(node.info(0).type)) {
    emit_full_lstm(node, LstmParams{lstm_activation(node), cell_clip, projection_clip});
  } else {
    emit_full_lstm(node, QLstmParams{cell_clip, projection_clip, lstm_scales(node)});
  }
}

inline void convert_sequence_lstm(const Node& node) {
  node.check<Unsupported>(!node.option(LstmFields::diagonal_recurrence),
                          "the recurrent weights are diagonals, expected matrices");
  emit_full_lstm(
      node, UnidirectionalSequenceLstmParams{.activation = lstm_activation(node),
                                             .cell_clip = lstm_clip(node, LstmFields::cell_clip),
                                             .projection_clip = lstm_clip(node, LstmFields::projection_clip),
                                             .time_major = node.option(LstmFields::time_major),
                                             .scales = lstm_scales(node)});
}

inline constexpr auto recurrent_builtins = std::to_array<Builtin>({
    {"LSTM", convert_lstm},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", convert_sequence_lstm},
});

}  // namespace weft::inline v1::detail::tflite

#pragma once

#include <array>
#include <string>
#include <vector>

#include "weft/graph/graph.hpp"
#include "weft/ops/lstm.hpp"
#include "weft/ops/qlstm.hpp"
#include "weft/ops/quantized_lstm.hpp"
#include "weft/ops/unidirectional_sequence_lstm.hpp"

namespace weft::inline v1 {

/// Adds any of the four LSTM operators with its weights, and returns its output. Its state lasts from run
/// to run, in the variables `name + "/output_state"` and `name + "/cell_state"`, and follows the input's
/// batch. An integer output has the quantisation of the output state.
template <detail::lstm::Recurrent Params>
Value add_lstm(Graph& graph, const std::string& name, const Params& params, Value input,
               const LstmWeights& weights, const LstmStateQuantization& quantization = {}) {
  using namespace detail::lstm;
  using Rules = detail::Definition<Params>;
  const TensorInfo data_info = graph.info(input);
  const WeightList list = weight_list(weights);
  const std::vector<TensorInfo> weight_infos = infos_of(list);
  const detail::LstmForm form = Rules::options(params).form;
  const auto state =
      state_infos(Cell(weight_infos), data_info.type, Sequence(form, data_info.shape).batch, quantization);

  // Validates first, so that a refusal leaves the graph as it was.
  const Operation operation = params;
  const detail::Validator validator(operation);
  const std::array inputs{data_info, state[0], state[1]};
  validator.check_setup(data_info.type, weight_infos);
  const TensorInfo output{data_info.type, validator.output_shape({inputs, weight_infos}),
                          state[0].quantization};
  validator.check_call({inputs, weight_infos}, std::array{output, state[0], state[1]});

  const BatchAxis batch{input, batch_axis(form)};
  std::vector<Value> slots{input, graph.variable(name + "/output_state", state[0], batch),
                           graph.variable(name + "/cell_state", state[1], batch)};
  for (const AnyConstView& weight : list) slots.push_back(graph.constant(weight));
  const std::vector<Value> outputs =
      graph.add_layer(operation, slots, name, {{output.type, output.quantization}});
  for (const auto port : {output_state, cell_state}) graph.assign(slots[port], outputs[port]);
  return outputs[data];
}

}  // namespace weft::inline v1

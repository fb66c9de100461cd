#pragma once

// The plain loops of the LSTMs. The state takes its stored type after every step, so that a sequence
// gives what its steps give one by one.

#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "weft/detail/families/recurrent/integer_cell.hpp"
#include "weft/detail/families/recurrent/stacking.hpp"
#include "weft/detail/operator/elements.hpp"

namespace weft::inline v1::detail::lstm {

template <class Sum, class Value>
Sum row_product(const std::vector<Value>& matrix, Index row, std::span<const Value> vector) {
  return std::inner_product(vector.begin(), vector.end(), matrix.begin() + row * std::ssize(vector), Sum{},
                            std::plus<Sum>{}, std::multiplies<Sum>{});
}

/// The input and the state of one item of a batch. A step updates the state.
template <class Value>
struct Item {
  std::span<const Value> input;
  std::span<Value> output;
  std::span<Value> cell;
};

/// One step on real values.
class FloatStep {
 public:
  using Value = float;

  FloatStep(const LstmOptions& options, const ReferenceCall& call)
      : options_(options), cell_(infos_of(call.weights)), type_(call.inputs[data].type()) {
    for (int index = 0; index < weight_count; ++index) {
      if (call.weights[index].info().present()) weights_[index] = real_values(call.weights[index]);
    }
    weights_[projection_bias].resize(cell_.outputs);
  }

  static void store(const AnyView& view, Index position, float value) { store_real(view, position, value); }

  void operator()(const Item<float>& item) const {
    const std::vector<double> forget = gate(forget_gate, item);
    const std::vector<double> admit = cell_.coupled ? forget : gate(input_gate, item);
    const std::vector<double> candidate = gate(cell_gate, item);
    for (Index unit = 0; unit < cell_.units; ++unit) {
      const double admitted = cell_.coupled ? 1 - sigmoid(forget[unit]) : sigmoid(admit[unit]);
      const double next = sigmoid(forget[unit]) * item.cell[unit] + admitted * activate(candidate[unit]);
      item.cell[unit] = clip_range(options_.cell_clip)(static_cast<float>(next));
    }
    const std::vector<double> emit = gate(output_gate, item);
    std::vector<float> hidden(cell_.units);
    for (Index unit = 0; unit < cell_.units; ++unit) {
      hidden[unit] = static_cast<float>(sigmoid(emit[unit]) * activate(item.cell[unit]));
      item.cell[unit] = stored(item.cell[unit]);
    }
    for (Index row = 0; row < cell_.outputs; ++row)
      item.output[row] = stored(cell_.projected ? project(hidden, row) : hidden[row]);
  }

 private:
  static double sigmoid(double x) { return (1 + std::tanh(x / 2)) / 2; }

  double activate(double x) const {
    if (options_.activation == LstmActivation::tanh) return std::tanh(x);
    if (options_.activation == LstmActivation::sigmoid) return sigmoid(x);
    return linear_range(options_.activation)(static_cast<float>(x));
  }

  float stored(float value) const { return type_ == DataType::float16 ? half(value) : value; }

  float project(std::span<const float> hidden, Index row) const {
    const double sum =
        row_product<double>(weights_[projection_weights], row, hidden) + weights_[projection_bias][row];
    return clip_range(options_.projection_clip)(static_cast<float>(sum));
  }

  std::vector<double> gate(Gate which, const Item<float>& item) const {
    std::vector<double> sums(cell_.units);
    for (Index unit = 0; unit < cell_.units; ++unit) {
      sums[unit] = row_product<double>(weights_[input_weights[which]], unit, item.input) +
                   row_product<double, float>(weights_[recurrent_weights[which]], unit, item.output);
      if (cell_.peeps(which)) sums[unit] += double{weights_[peephole_weights[which]][unit]} * item.cell[unit];
    }
    if (cell_.normalized) normalize(sums, weights_[norm_weights[which]]);
    for (Index unit = 0; unit < cell_.units; ++unit) sums[unit] += weights_[gate_bias[which]][unit];
    return sums;
  }

  static void normalize(std::vector<double>& sums, const std::vector<float>& weights) {
    const auto count = static_cast<double>(sums.size());
    const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / count;
    for (double& sum : sums) sum -= mean;
    const double variance = row_product<double, double>(sums, 0, sums) / count;
    for (auto weight = weights.begin(); double& sum : sums)
      sum *= *weight++ / std::sqrt(variance + lstm_epsilon);
  }

  LstmOptions options_;
  Cell cell_;
  DataType type_;
  std::array<std::vector<float>, weight_count> weights_;
};

/// One step on stored integers less their zero points.
class IntegerStep {
 public:
  using Value = std::int32_t;

  IntegerStep(const LstmOptions& options, const ReferenceCall& call)
      : cell_(infos_of(call.weights)),
        constants_(options, infos_of(call.weights), infos_of(call.inputs)),
        wide_(call.inputs[data].type() == DataType::int16),
        projection_bias_(vector_values<Index>(call.weights[projection_bias], cell_.outputs)) {
    for (int index = 0; index < weight_count; ++index) {
      if (call.weights[index].info().present()) weights_[index] = centered_values<Value>(call.weights[index]);
    }
    for (const Gate which : cell_.gates())
      bias_[which] = vector_values<Index>(cell_.normalized ? AnyConstView{} : call.weights[gate_bias[which]],
                                          cell_.units);
  }

  static void store(const AnyView& view, Index position, Value value) {
    store_integer(view, position, value + view.quantization().zero_point);
  }

  void operator()(const Item<Value>& item) const {
    const Curve& sigmoid = Curve::sigmoid();
    const std::vector<Value> forget = gate(forget_gate, item);
    const std::vector<Value> admit = cell_.coupled ? forget : gate(input_gate, item);
    const std::vector<Value> candidate = gate(cell_gate, item);
    for (Index unit = 0; unit < cell_.units; ++unit) {
      const Index admitted = cell_.coupled ? q0_one - sigmoid(forget[unit]) : sigmoid(admit[unit]);
      const Index kept = round_shift(Index{sigmoid(forget[unit])} * item.cell[unit], q0_bits);
      const Index added = round_shift(admitted * Curve::tanh(gate_integer_bits)(candidate[unit]),
                                      q0_bits + constants_.cell_bits);
      item.cell[unit] = constants_.cell.store(static_cast<Value>(kept + added));
    }
    std::vector<Value> hidden = gate(output_gate, item);
    for (Index unit = 0; unit < cell_.units; ++unit) {
      const Index product = Index{sigmoid(hidden[unit])} * Curve::tanh(constants_.cell_bits)(item.cell[unit]);
      hidden[unit] = constants_.hidden.store(constants_.hidden.scale(product));
    }
    if (cell_.projected) hidden = project(hidden);
    for (Index row = 0; row < cell_.outputs; ++row)
      item.output[row] = hidden[row] - constants_.projection.zero_point;
  }

 private:
  /// The sums of 8-bit data wrap at 32 bits.
  Value rescale(const FixedScale& scale, Index sum) const {
    return wide_ ? scale.wide(sum) : scale(static_cast<std::int32_t>(sum));
  }

  std::vector<Value> project(std::vector<Value> hidden) const {
    for (Value& value : hidden) value -= constants_.hidden.zero_point;
    std::vector<Value> outputs(cell_.outputs);
    for (Index row = 0; row < cell_.outputs; ++row) {
      const Index sum =
          row_product<Index, Value>(weights_[projection_weights], row, hidden) + projection_bias_[row];
      outputs[row] = constants_.projection.store(rescale(constants_.projection.scale, sum));
    }
    return outputs;
  }

  std::vector<Value> gate(Gate which, const Item<Value>& item) const {
    const GateScales& scales = constants_.gates[which];
    std::vector<Value> sums(cell_.units);
    for (Index unit = 0; Value & sum : sums) {
      const Index input =
          row_product<Index>(weights_[input_weights[which]], unit, item.input) + bias_[which][unit];
      const Index recurrent =
          row_product<Index, Value>(weights_[recurrent_weights[which]], unit, item.output);
      sum = std::clamp(rescale(scales.input, input), constants_.input_min, constants_.input_max);
      sum = saturate<std::int16_t>(sum + rescale(scales.recurrent, recurrent));
      if (cell_.peeps(which))
        sum = saturate<std::int16_t>(
            sum + scales.peephole(Index{weights_[peephole_weights[which]][unit]} * item.cell[unit]));
      ++unit;
    }
    if (cell_.normalized) normalize(which, sums);
    return sums;
  }

  void normalize(Gate which, std::vector<Value>& sums) const {
    const GateScales& scales = constants_.gates[which];
    const Moments moments(sums, scales.least_variance);
    for (Index unit = 0; unit < cell_.units; ++unit) {
      const Index standard = moments.inverse_deviation((sums[unit] << norm_bits) - moments.mean);
      const Index scaled = standard * weights_[norm_weights[which]][unit] + weights_[gate_bias[which]][unit];
      sums[unit] = saturate<std::int16_t>(scales.norm(round_shift(scaled, norm_bits)));
    }
  }

  Cell cell_;
  IntegerCell constants_;
  bool wide_;
  std::vector<Index> projection_bias_;
  std::array<std::vector<Index>, gate_count> bias_;
  std::array<std::vector<Value>, weight_count> weights_;
};

template <class Step>
void run_reference(const LstmOptions& options, const ReferenceCall& call) {
  using Value = typename Step::Value;
  const Step run_step(options, call);
  const Cell cell(infos_of(call.weights));
  const Sequence sequence(options.form, call.inputs[data].shape());
  std::array<std::vector<Value>, port_count> values;
  for (int port = 0; port < port_count; ++port) values[port] = centered_values<Value>(call.inputs[port]);
  const auto row_of = [&](Port port, Index row, Index size) {
    return std::span(values[port]).subspan(row * size, size);
  };
  const auto store = [&](Port port, Index position, std::span<const Value> results) {
    for (const Value result : results) Step::store(call.outputs[port], position++, result);
  };
  for (Index item = 0; item < sequence.batch; ++item) {
    const std::span<Value> output = row_of(output_state, item, cell.outputs);
    for (Index step = 0; step < sequence.steps; ++step) {
      const Index row = sequence.row(step, item);
      run_step({row_of(data, row, cell.inputs), output, row_of(cell_state, item, cell.units)});
      store(data, row * cell.outputs, output);
    }
  }
  store(output_state, 0, values[output_state]);
  store(cell_state, 0, values[cell_state]);
}

}  // namespace weft::inline v1::detail::lstm

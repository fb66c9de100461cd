#pragma once

#include <cmath>

#include "weft/detail/families/recurrent/reference.hpp"

namespace weft::inline v1::detail::lstm {

/// Checks a list of weights for activations of one type.
class WeightChecker {
 public:
  WeightChecker(Checker require, DataType type, Infos weights)
      : require_(require), type_(type), weights_(weights), cell_(weights) {}

  void check() const {
    for (const Gate gate : all_gates) check_gate(gate);
    require_(cell_.projected || cell_.outputs == cell_.units, weight_names[recurrent_weights[forget_gate]],
             " has the shape ", Shape{cell_.units, cell_.outputs}, ", expected ",
             Shape{cell_.units, cell_.units}, " without ", weight_names[projection_weights]);
    if (cell_.projected) check_matrix(projection_weights, {cell_.outputs, cell_.units}, projection_weights);
    if (!weights_[projection_bias].present()) return;
    check_present(projection_weights, true);
    check_bias(projection_bias, cell_.outputs, type_ == DataType::int16);
  }

 private:
  void check_gate(Gate gate) const {
    const bool exists = gate != input_gate || !cell_.coupled;
    const auto expect = [&](const Part& part, bool in_variant) {
      if (part[gate] != nowhere) check_present(part[gate], exists && in_variant);
      return exists && in_variant;
    };
    if (expect(input_weights, true))
      check_matrix(input_weights[gate], {cell_.units, cell_.inputs}, input_weights[forget_gate]);
    if (expect(recurrent_weights, true))
      check_matrix(recurrent_weights[gate], {cell_.units, cell_.outputs}, recurrent_weights[forget_gate]);
    if (expect(gate_bias, true))
      check_bias(gate_bias[gate], cell_.units, type_ == DataType::int16 && !cell_.normalized);
    if (expect(peephole_weights, cell_.peeps(gate))) check_vector(peephole_weights[gate]);
    if (expect(norm_weights, cell_.normalized)) check_vector(norm_weights[gate]);
  }

  void check_present(int position, bool expected) const {
    const bool present = weights_[position].present();
    require_(present || !expected, weight_names[position],
             " is absent, expected it with the rest of its group");
    require_(!present || expected, weight_names[position], " is given, expected none without ",
             weight_names[input_weights[input_gate]]);
  }

  /// A matrix is packed with its `sibling`, so they share a type and a zero point.
  void check_matrix(int position, const Shape& shape, int sibling) const {
    const TensorInfo& matrix = weights_[position];
    const std::string_view name = weight_names[position];
    const Quantization& quantization = matrix.quantization;
    require_(matrix.shape.rank() == 2 && matrix.shape.size() > 0, name, " has the shape ", matrix.shape,
             ", expected a matrix that is not empty");
    require_.shape(matrix, name, shape);
    if (is_float(type_)) {
      require_.type_among<FloatTypes::With<std::int8_t, std::uint8_t>>(matrix, name);
      require_(!quantization.is_per_channel() || quantization.channel_axis == 0, name, " has ", quantization,
               ", expected them along axis 0");
    } else {
      require_.type(matrix, name, type_ == DataType::uint8 ? DataType::uint8 : DataType::int8);
      require_.per_tensor(matrix, name);
    }
    check_scaled(position);
    check_present(sibling, true);
    const TensorInfo& other = weights_[sibling];
    require_(matrix.type == other.type && quantization.zero_point == other.quantization.zero_point, name,
             " is ", matrix.type, " with the zero point ", quantization.zero_point, ", expected ", other.type,
             " with ", other.quantization.zero_point, " like ", weight_names[sibling]);
  }

  void check_bias(int position, Index size, bool may_be_wide) const {
    const TensorInfo& bias = weights_[position];
    require_.shape(bias, weight_names[position], {size});
    if (is_float(type_)) {
      require_.type_among<FloatTypes>(bias, weight_names[position]);
    } else if (!may_be_wide || bias.type != DataType::int64) {
      require_.type(bias, weight_names[position], DataType::int32);
    }
  }

  void check_vector(int position) const {
    const TensorInfo& vector = weights_[position];
    const std::string_view name = weight_names[position];
    require_.shape(vector, name, {cell_.units});
    if (is_float(type_)) {
      require_.type_among<RealTypes>(vector, name);
    } else {
      require_.type(vector, name, DataType::int16);
      require_(!vector.quantization.is_per_channel() && vector.quantization.zero_point == 0, name, " has ",
               vector.quantization, ", expected a single scale and the zero point 0");
    }
    check_scaled(position);
  }

  void check_scaled(int position) const {
    const TensorInfo& tensor = weights_[position];
    require_(is_float(tensor.type) || tensor.quantization.is_quantized(), weight_names[position], " is ",
             tensor.type, " with no quantisation, expected a scale");
  }

  Checker require_;
  DataType type_;
  Infos weights_;
  Cell cell_;
};

/// The definition of the four operators. Each adds its `Types`, and `options(params)`.
template <class Params, Name Title>
struct RecurrentDefinition : Defaults<Title> {
  using Defaults<Title>::require;

  static constexpr int input_count = port_count;
  static constexpr int weight_count = lstm::weight_count;
  /// Kernels read the whole input and state before they write.
  static constexpr bool in_place = true;

  static int output_count(const Params& /*params*/) { return port_count; }

  static void check_setup(const Params& params, DataType type, Infos weights) {
    const LstmOptions options = Definition<Params>::options(params);
    require(options.cell_clip >= 0, "cell_clip is ", options.cell_clip, ", expected at least 0");
    require(options.projection_clip >= 0, "projection_clip is ", options.projection_clip,
            ", expected at least 0");
    WeightChecker(require, type, weights).check();
    if (is_float(type)) return;
    require(options.activation == LstmActivation::tanh, "the activation is not tanh, expected tanh for ",
            type);
    const TensorInfo hidden{type, {}, options.scales.hidden};
    check_info(hidden, require.name, "scales.hidden");
    if (!Cell(weights).normalized) return;
    const LstmScales& scales = options.scales;
    const std::array sum_scales{scales.input_gate, scales.forget_gate, scales.cell_gate, scales.output_gate};
    for (const Gate gate : Cell(weights).gates())
      require(is_valid_scale(sum_scales[gate]), "the gates' scales are ", sum_scales,
              ", expected positive finite ones");
  }

  static Shape output_shape(const Params& params, const Operands& operands, int index) {
    const LstmForm form = Definition<Params>::options(params).form;
    const Cell cell(operands.weights);
    Shape shape = operands.inputs[data].shape;
    require.rank(operands.inputs[data], "the input", form == LstmForm::step ? 2 : 3);
    require(shape.back() == cell.inputs, "the input has the shape ", shape, ", expected rows of ",
            cell.inputs);
    const Index batch = Sequence(form, shape).batch;
    require.shape(operands.inputs[output_state], "the output state", {batch, cell.outputs});
    require.shape(operands.inputs[cell_state], "the cell state", {batch, cell.units});
    shape[shape.rank() - 1] = cell.outputs;
    return index == data ? shape : operands.inputs[index].shape;
  }

  static DataType output_type(const Params& /*params*/, const Operands& operands, int index) {
    return operands.inputs[index].type;
  }

  static void check_types(const Params& /*params*/, const Operands& operands, Infos outputs) {
    const Infos inputs = operands.inputs;
    const DataType type = inputs[data].type;
    require.type(inputs[output_state], "the output state", type);
    require.type(inputs[cell_state], "the cell state", lstm_cell_type(type));
    if (!is_float(type)) check_quantization(inputs);
    check_like(outputs[data], "the output", inputs[output_state], "the output state");
    check_like(outputs[output_state], "the new output state", inputs[output_state], "the old one");
    check_like(outputs[cell_state], "the new cell state", inputs[cell_state], "the old one");
  }

  static Index macs(const Params& params, const Operands& operands, Infos /*outputs*/) {
    const Cell cell(operands.weights);
    const Sequence sequence(Definition<Params>::options(params).form, operands.inputs[data].shape);
    return sequence.rows() *
           (cell.width() * (cell.inputs + cell.outputs) + (cell.projected ? cell.units * cell.outputs : 0));
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    const auto run =
        is_float(call.inputs[data].type()) ? run_reference<FloatStep> : run_reference<IntegerStep>;
    run(Definition<Params>::options(params), call);
  }

 private:
  static void check_like(const TensorInfo& tensor, std::string_view role, const TensorInfo& model,
                         std::string_view model_role) {
    require.type(tensor, role, model.type);
    require(tensor.quantization == model.quantization, role, " has ", tensor.quantization, ", expected ",
            model.quantization, " like ", model_role);
  }

  static void check_quantization(Infos inputs) {
    constexpr std::array<std::string_view, port_count> roles{"the input", "the output state",
                                                             "the cell state"};
    for (int port = 0; port < port_count; ++port) {
      const Quantization& quantization = inputs[port].quantization;
      require(quantization.is_quantized() && !quantization.is_per_channel(), roles[port], " has ",
              quantization, ", expected a single scale");
    }
    // Files hold the power of two to a few digits.
    constexpr float tolerance = 1e-3F;
    const Quantization& cell = inputs[cell_state].quantization;
    const int bits = cell_integer_bits(cell.scale);
    require(bits >= 0 && bits <= max_cell_integer_bits && cell.zero_point == 0 &&
                std::abs(std::ldexp(cell.scale, q0_bits - bits) - 1) < tolerance,
            "the cell state has ", cell, ", expected a power of two from 2^-15 to 2^-9 and the zero point 0");
  }
};

/// The parameters of one of the four operators.
template <class Params>
concept Recurrent = requires(const Params& params) {
  { Definition<Params>::options(params) } -> std::same_as<LstmOptions>;
};

/// The output state and the cell state of a batch, for activations of the given type.
inline std::array<TensorInfo, 2> state_infos(const Cell& cell, DataType type, Index batch,
                                             LstmStateQuantization quantization) {
  constexpr float default_cell_scale = 0x1p-11F;
  if (!is_float(type)) {
    if (!quantization.output.is_quantized()) quantization.output = unit_quantization(type);
    if (!quantization.cell.is_quantized()) quantization.cell = {.scale = default_cell_scale};
  }
  return {TensorInfo{type, {batch, cell.outputs}, quantization.output},
          TensorInfo{lstm_cell_type(type), {batch, cell.units}, quantization.cell}};
}

}  // namespace weft::inline v1::detail::lstm

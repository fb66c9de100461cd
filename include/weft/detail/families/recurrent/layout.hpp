#pragma once

// Where the tensors of an LSTM are. With B batches, I inputs, U units and P outputs, each operator has
//   inputs   x [.., I], the output state [B, P] and the cell state [B, U],
//   outputs  y [.., P] and the two new states,
//   weights  a fixed list in TFLite's order, in which those that a variant lacks are absent.

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "weft/detail/operator/definition.hpp"
#include "weft/ops/recurrent/options.hpp"

namespace weft::inline v1::detail::lstm {

/// Positions among the inputs, and among the outputs.
enum Port : int { data, output_state, cell_state, port_count };

enum Gate : int { input_gate, forget_gate, cell_gate, output_gate, gate_count };

inline constexpr std::array all_gates{input_gate, forget_gate, cell_gate, output_gate};

/// A kind of tensor that each gate has, as its position in the list for each gate.
using Part = std::array<int, gate_count>;

inline constexpr int nowhere = -1;
inline constexpr Part input_weights{0, 1, 2, 3};
inline constexpr Part recurrent_weights{4, 5, 6, 7};
inline constexpr Part peephole_weights{8, 9, nowhere, 10};
inline constexpr Part gate_bias{11, 12, 13, 14};
inline constexpr int projection_weights = 15;
inline constexpr int projection_bias = 16;
inline constexpr Part norm_weights{17, 18, 19, 20};
inline constexpr int weight_count = 21;

inline constexpr std::array<std::string_view, weight_count> weight_names{"input_to_input_weights",
                                                                         "input_to_forget_weights",
                                                                         "input_to_cell_weights",
                                                                         "input_to_output_weights",
                                                                         "recurrent_to_input_weights",
                                                                         "recurrent_to_forget_weights",
                                                                         "recurrent_to_cell_weights",
                                                                         "recurrent_to_output_weights",
                                                                         "cell_to_input_weights",
                                                                         "cell_to_forget_weights",
                                                                         "cell_to_output_weights",
                                                                         "input_gate_bias",
                                                                         "forget_gate_bias",
                                                                         "cell_gate_bias",
                                                                         "output_gate_bias",
                                                                         "projection_weights",
                                                                         "projection_bias",
                                                                         "input_layer_norm_weights",
                                                                         "forget_layer_norm_weights",
                                                                         "cell_layer_norm_weights",
                                                                         "output_layer_norm_weights"};

inline std::vector<TensorInfo> infos_of(Weights weights) {
  std::vector<TensorInfo> infos;
  for (const AnyConstView& weight : weights) infos.push_back(weight.info());
  return infos;
}

/// The sizes and the variant that a list of weights describes.
struct Cell {
  Index inputs = 0;
  Index units = 0;
  Index outputs = 0;
  /// Whether the input gate is `1 - forget gate`, and has no tensors.
  bool coupled = false;
  bool peephole = false;
  bool normalized = false;
  bool projected = false;

  explicit Cell(Infos weights)
      : inputs(common_extent(weights, input_weights, 1)),
        units(common_extent(weights, input_weights, 0)),
        outputs(common_extent(weights, recurrent_weights, 1)),
        coupled(!weights[input_weights[input_gate]].present()),
        peephole(has_any(weights, peephole_weights)),
        normalized(has_any(weights, norm_weights)),
        projected(weights[projection_weights].present()) {}

  /// The gates that have tensors.
  std::span<const Gate> gates() const { return std::span(all_gates).subspan(coupled ? 1 : 0); }
  /// The rows of those gates' matrices, stacked in order.
  Index width() const { return std::ssize(gates()) * units; }
  /// A gate's first row among them.
  Index offset(Gate gate) const { return (gate - (coupled ? 1 : 0)) * units; }
  bool peeps(Gate gate) const { return peephole && gate != cell_gate; }

 private:
  /// The extent on which most gates agree, so that validation blames the tensor that differs.
  static Index common_extent(Infos weights, const Part& part, int axis) {
    const auto of = [&](Gate gate) { return weights[part[gate]].shape[axis]; };
    return of(cell_gate) == of(output_gate) ? of(cell_gate) : of(forget_gate);
  }

  static bool has_any(Infos weights, const Part& part) {
    return std::any_of(part.begin(), part.end(),
                       [&](int position) { return position != nowhere && weights[position].present(); });
  }
};

constexpr int batch_axis(LstmForm form) { return form == LstmForm::time_major ? 1 : 0; }

/// How the rows of the input and the output are ordered.
struct Sequence {
  Index steps = 1;
  Index batch = 0;
  Index step_stride = 1;
  Index batch_stride = 1;

  Sequence() = default;

  Sequence(LstmForm form, const Shape& input) : batch(input[0]) {
    if (form == LstmForm::batch_major) steps = batch_stride = input[1];
    if (form == LstmForm::time_major) {
      steps = input[0];
      batch = step_stride = input[1];
    }
  }

  Index rows() const { return steps * batch; }
  Index row(Index step, Index item) const { return step * step_stride + item * batch_stride; }
};

}  // namespace weft::inline v1::detail::lstm

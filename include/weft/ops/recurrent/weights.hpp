#pragma once

#include <array>
#include <memory>
#include <optional>

#include "weft/core/tensor.hpp"
#include "weft/detail/families/recurrent/layout.hpp"
#include "weft/detail/operator/elements.hpp"

namespace weft::inline v1 {

/// One tensor of an LSTM's weights: an immutable copy of a `Tensor` or a `TensorView`. It has no empty
/// state, so a group that leaves one out does not compile.
class LstmTensor {
 public:
  template <class T>
  LstmTensor(Tensor<T> tensor) : tensor_(std::make_shared<const AnyTensor>(std::move(tensor))) {}

  template <class T>
  LstmTensor(const TensorView<T>& view) : LstmTensor(AnyTensor(view)) {}

  AnyConstView view() const { return tensor_->view(); }

 private:
  std::shared_ptr<const AnyTensor> tensor_;
};

/// One gate of U units: `input` [U, I], `recurrent` [U, P] and `bias` [U].
struct LstmGate {
  LstmTensor input;
  LstmTensor recurrent;
  LstmTensor bias;
};

/// The weights [U] with which the gates see the cell state. `input` goes with the input gate.
struct LstmPeephole {
  std::optional<LstmTensor> input{};
  LstmTensor forget;
  LstmTensor output;
};

/// Takes the U hidden values to P outputs: `weights` [P, U] and `bias` [P].
struct LstmProjection {
  LstmTensor weights;
  std::optional<LstmTensor> bias{};
};

/// The weights [U] that scale each gate's normalised sum. `input` goes with the input gate.
struct LstmLayerNorm {
  std::optional<LstmTensor> input{};
  LstmTensor forget;
  LstmTensor cell;
  LstmTensor output;
};

/// The float or half tensors of one layer of a `torch.nn.LSTM`, whose gates are stacked along the rows.
struct PyTorchLstm {
  AnyConstView weight_ih{};  ///< [4U, I]
  AnyConstView weight_hh{};  ///< [4U, P]
  AnyConstView bias_ih{};    ///< [4U], optional
  AnyConstView bias_hh{};    ///< [4U], optional
  AnyConstView weight_hr{};  ///< [P, U], with `proj_size`
};

/// The float or half tensors of a `keras.layers.LSTM`, whose gates are stacked along the columns.
struct KerasLstm {
  AnyConstView kernel{};            ///< [I, 4U]
  AnyConstView recurrent_kernel{};  ///< [U, 4U]
  AnyConstView bias{};              ///< [4U], optional
};

/// The weights of an LSTM with I inputs, U units and P outputs. The groups that are present choose the
/// variant. Without a projection, P is U.
struct LstmWeights {
  /// Without it, the input gate is `1 - forget gate` (CIFG).
  std::optional<LstmGate> input_gate{};
  LstmGate forget_gate;
  LstmGate cell_gate;
  LstmGate output_gate;
  std::optional<LstmPeephole> peephole{};
  std::optional<LstmProjection> projection{};
  std::optional<LstmLayerNorm> layer_norm{};

  static LstmWeights from_pytorch(const PyTorchLstm& packed);
  static LstmWeights from_keras(const KerasLstm& packed);
};

namespace detail::lstm {

using WeightList = std::array<AnyConstView, weight_count>;

/// The operators' list of weights, which lives as long as the description.
inline WeightList weight_list(const LstmWeights& weights) {
  WeightList list{};
  const auto put = [&](int position, const std::optional<LstmTensor>& tensor) {
    if (tensor) list[position] = tensor->view();
  };
  const auto put_gate = [&](Gate gate, const LstmGate& tensors) {
    put(input_weights[gate], tensors.input);
    put(recurrent_weights[gate], tensors.recurrent);
    put(gate_bias[gate], tensors.bias);
  };
  if (weights.input_gate) put_gate(input_gate, *weights.input_gate);
  put_gate(forget_gate, weights.forget_gate);
  put_gate(cell_gate, weights.cell_gate);
  put_gate(output_gate, weights.output_gate);
  if (const auto& peephole = weights.peephole) {
    put(peephole_weights[input_gate], peephole->input);
    put(peephole_weights[forget_gate], peephole->forget);
    put(peephole_weights[output_gate], peephole->output);
  }
  if (const auto& projection = weights.projection) {
    put(projection_weights, projection->weights);
    put(projection_bias, projection->bias);
  }
  if (const auto& norm = weights.layer_norm) {
    put(norm_weights[input_gate], norm->input);
    put(norm_weights[forget_gate], norm->forget);
    put(norm_weights[cell_gate], norm->cell);
    put(norm_weights[output_gate], norm->output);
  }
  return list;
}

/// Cuts tensors in which the four gates are stacked along one axis, in the order of `Gate`.
class StackedGates {
 public:
  StackedGates(int axis, const AnyConstView& input, std::string_view name) : axis_(axis) {
    check_matrix(input, name);
    units_ = input.shape()[axis] / gate_count;
    require(units_ > 0 && input.shape()[axis] % gate_count == 0, name, " has the shape ", input.shape(),
            ", expected four gates of one size along axis ", axis);
    bias_ = Tensor<float>({all_gates.size(), units_});
  }

  Index units() const { return units_; }

  static void check_matrix(const AnyConstView& matrix, std::string_view name) {
    require.type_among<FloatTypes>(matrix.info(), name);
    require.rank(matrix.info(), name, 2);
  }

  void add_bias(const AnyConstView& bias, std::string_view name) {
    if (!bias.info().present()) return;
    require.type_among<FloatTypes>(bias.info(), name);
    require.shape(bias.info(), name, {gate_count * units_});
    for (float* sum = bias_.data(); const float value : real_values(bias)) *sum++ += value;
  }

  LstmWeights cut(const AnyConstView& input, const AnyConstView& recurrent) const {
    const auto gate = [&](Gate which) {
      return LstmGate{matrix_of(which, input), matrix_of(which, recurrent),
                      TensorView<const float>(&bias_(Index{which}, 0), {units_})};
    };
    return {gate(input_gate), gate(forget_gate), gate(cell_gate), gate(output_gate)};
  }

  static constexpr Checker require{"LstmWeights"};

 private:
  AnyTensor matrix_of(Gate gate, const AnyConstView& stacked) const {
    const Index columns = stacked.shape()[1 - axis_];
    return visit_type<FloatTypes>(stacked.type(), [&]<class T>(T) -> AnyTensor {
      const TensorView<const T> source = stacked.as<T>();
      Tensor<T> matrix({units_, columns});
      for (Index unit = 0; unit < units_; ++unit) {
        const Index stacked_unit = gate * units_ + unit;
        for (Index column = 0; column < columns; ++column)
          matrix(unit, column) = axis_ == 0 ? source(stacked_unit, column) : source(column, stacked_unit);
      }
      return matrix;
    });
  }

  int axis_;
  Index units_ = 0;
  Tensor<float> bias_;
};

}  // namespace detail::lstm

inline LstmWeights LstmWeights::from_pytorch(const PyTorchLstm& packed) {
  using detail::lstm::StackedGates;
  StackedGates gates(0, packed.weight_ih, "weight_ih");
  const bool projected = packed.weight_hr.info().present();
  const detail::Index outputs = projected ? packed.weight_hr.shape()[0] : gates.units();
  if (projected) StackedGates::require.shape(packed.weight_hr.info(), "weight_hr", {outputs, gates.units()});
  StackedGates::check_matrix(packed.weight_hh, "weight_hh");
  StackedGates::require.shape(packed.weight_hh.info(), "weight_hh", {packed.weight_ih.shape()[0], outputs});
  gates.add_bias(packed.bias_ih, "bias_ih");
  gates.add_bias(packed.bias_hh, "bias_hh");
  LstmWeights weights = gates.cut(packed.weight_ih, packed.weight_hh);
  if (projected) weights.projection = LstmProjection{.weights = packed.weight_hr};
  return weights;
}

inline LstmWeights LstmWeights::from_keras(const KerasLstm& packed) {
  using detail::lstm::StackedGates;
  StackedGates gates(1, packed.kernel, "kernel");
  StackedGates::check_matrix(packed.recurrent_kernel, "recurrent_kernel");
  StackedGates::require.shape(packed.recurrent_kernel.info(), "recurrent_kernel",
                              {gates.units(), packed.kernel.shape()[1]});
  gates.add_bias(packed.bias, "bias");
  return gates.cut(packed.kernel, packed.recurrent_kernel);
}

}  // namespace weft::inline v1

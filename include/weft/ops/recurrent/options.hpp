#pragma once

#include <cstdint>

#include "weft/core/data_type.hpp"
#include "weft/core/quantization.hpp"
#include "weft/ops/common/clamp.hpp"

namespace weft::inline v1 {

/// The function applied to the cell gate and to the cell state. The other gates always use the sigmoid.
enum class LstmActivation : std::uint8_t { tanh, sigmoid, relu, relu1, relu6, none };

/// The quantisation of the values inside an integer LSTM, which no tensor of a call carries.
struct LstmScales {
  /// The scales of the gates' sums ahead of layer normalisation. Without it they are all 2^-12.
  float input_gate = 0x1p-12F;
  float forget_gate = 0x1p-12F;
  float cell_gate = 0x1p-12F;
  float output_gate = 0x1p-12F;
  /// Of `output gate * tanh(cell)`. Left out, it spans [-1, 1) ahead of a projection, and is otherwise the
  /// output's.
  Quantization hidden{};
};

/// The quantisation of an integer LSTM's state. A part that is left out takes its default.
struct LstmStateQuantization {
  /// The same as the output's. By default the type's range spans [-1, 1).
  Quantization output{};
  /// A power of two from 2^-15 to 2^-9, with no zero point. By default 2^-11.
  Quantization cell{};
};

namespace detail {

/// The axes of the input and the output: [B, *], [B, T, *] or [T, B, *].
enum class LstmForm : std::uint8_t { step, batch_major, time_major };

/// The parameters of any of the four operators, which share their kernels.
struct LstmOptions {
  LstmForm form = LstmForm::step;
  LstmActivation activation = LstmActivation::tanh;
  float cell_clip = 0;
  float projection_clip = 0;
  LstmScales scales{};
  /// Whether an integer gate's input product saturates to 16 bits before the recurrent one joins it.
  bool narrow_input_sums = true;
};

/// A clip of 0 means none.
constexpr Clamp clip_range(float clip) { return clip > 0 ? Clamp{-clip, clip} : Clamp{}; }

/// The range of an activation that is neither tanh nor the sigmoid.
constexpr Clamp linear_range(LstmActivation activation) {
  switch (activation) {
    case LstmActivation::relu: return Clamp::relu();
    case LstmActivation::relu1: return Clamp::relu1();
    case LstmActivation::relu6: return Clamp::relu6();
    default: return {};
  }
}

/// The quantisation with which an integer type spans [-1, 1).
inline Quantization unit_quantization(DataType type) {
  const IntegerRange range = integer_range(type);
  const std::int64_t half_span = (range.max - range.min + 1) / 2;
  return {.scale = 1 / static_cast<float>(half_span),
          .zero_point = static_cast<std::int32_t>(range.min + half_span)};
}

constexpr DataType lstm_cell_type(DataType activations) {
  return is_float(activations) ? activations : DataType::int16;
}

/// Added to the variance in a float layer normalisation.
inline constexpr float lstm_epsilon = 1e-8F;

}  // namespace detail
}  // namespace weft::inline v1

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "weft/detail/families/recurrent/fixed_point.hpp"
#include "weft/detail/families/recurrent/layout.hpp"

namespace weft::inline v1::detail::lstm {

/// The integer bits of a cell state with this scale, rounded to the nearest.
inline int cell_integer_bits(float scale) {
  return q0_bits + static_cast<int>(std::lround(std::log2(scale)));
}

/// Scales a value, adds a zero point and holds it to a range.
struct Requantizer {
  FixedScale scale{};
  std::int32_t zero_point = 0;
  std::int32_t min = 0;
  std::int32_t max = 0;

  Requantizer() = default;

  Requantizer(float factor, const TensorInfo& result, float clip)
      : scale(FixedScale::from(factor)), zero_point(result.quantization.zero_point) {
    const IntegerRange range = integer_range(result.type);
    const auto span = static_cast<float>(range.max - range.min);
    const auto reach =
        static_cast<Index>(std::min(clip_range(clip).max / result.quantization.scale_at(), span));
    min = static_cast<std::int32_t>(std::max(range.min, zero_point - reach));
    max = static_cast<std::int32_t>(std::min(range.max, zero_point + reach));
  }

  std::int32_t store(std::int32_t scaled) const { return std::clamp(scaled + zero_point, min, max); }
};

/// The factors that take a gate's three products to the scale of its sum, and its normalised sum to a Q3.
struct GateScales {
  FixedScale input{};
  FixedScale recurrent{};
  FixedScale peephole{};
  FixedScale norm{};
  /// Stands in for a variance of 0.
  std::int32_t least_variance = 1;
};

/// Normalised values, and the bias that is added to them, have this many bits below the unit.
inline constexpr int norm_bits = 10;

/// The constants of an integer LSTM for the quantisation of one call. It holds only 32-bit words, so that
/// an OpenCL kernel can take it as it is.
struct IntegerCell {
  std::array<GateScales, gate_count> gates{};
  /// The range of a gate's input product.
  std::int32_t input_min = -(1 << (FixedScale::operand_bits - 1));
  std::int32_t input_max = 1 << (FixedScale::operand_bits - 1);
  std::int32_t cell_bits = 0;
  Requantizer cell{};
  Requantizer hidden{};
  Requantizer projection{};

  IntegerCell() = default;

  IntegerCell(const LstmOptions& options, Infos weights, Infos inputs)
      : cell_bits(cell_integer_bits(inputs[cell_state].quantization.scale)),
        cell(1, inputs[cell_state], options.cell_clip) {
    const Cell shape(weights);
    if (options.narrow_input_sums) {
      input_min = range_of<std::int16_t>.min;
      input_max = range_of<std::int16_t>.max;
    }
    const LstmScales scales = shape.normalized ? options.scales : LstmScales{};
    const std::array sum_scales{scales.input_gate, scales.forget_gate, scales.cell_gate, scales.output_gate};
    const float output_scale = inputs[output_state].quantization.scale;
    const auto scale_of = [&](int position) { return weights[position].quantization.scale_at(); };
    for (const Gate gate : shape.gates()) {
      const auto product = [&](const Part& part, float operand) {
        return FixedScale::from(scale_of(part[gate]) * operand / sum_scales[gate]);
      };
      gates[gate].input = product(input_weights, inputs[data].quantization.scale);
      gates[gate].recurrent = product(recurrent_weights, output_scale);
      if (shape.peeps(gate))
        gates[gate].peephole = product(peephole_weights, std::ldexp(1.0F, cell_bits - q0_bits));
      if (shape.normalized) plan_norm(gates[gate], scale_of(norm_weights[gate]));
    }
    const TensorInfo hidden_info = hidden_of(options, shape, inputs[output_state]);
    const float hidden_scale = hidden_info.quantization.scale;
    hidden = {static_cast<float>(std::ldexp(1.0, -2 * q0_bits) / hidden_scale), hidden_info, 0};
    projection = {scale_of(projection_weights) * hidden_scale / output_scale, inputs[output_state],
                  options.projection_clip};
  }

  /// The type and quantisation of `output gate * tanh(cell)`.
  static TensorInfo hidden_of(const LstmOptions& options, const Cell& shape, const TensorInfo& output) {
    if (options.scales.hidden.is_quantized()) return {output.type, {}, options.scales.hidden};
    return {output.type, {}, shape.projected ? unit_quantization(output.type) : output.quantization};
  }

 private:
  static void plan_norm(GateScales& gate, float weight_scale) {
    constexpr float variance_per_scale = 10000;
    gate.norm = FixedScale::from(std::ldexp(double{weight_scale}, q0_bits - gate_integer_bits));
    gate.least_variance =
        static_cast<std::int32_t>(std::clamp(variance_per_scale * weight_scale, 1.0F, 0x1p30F));
  }
};

/// The mean and the spread of one gate's sums over the units.
struct Moments {
  /// With `norm_bits` below the unit.
  std::int32_t mean = 0;
  FixedScale inverse_deviation{};

  Moments(std::span<const std::int32_t> sums, std::int32_t least_variance) {
    constexpr Index unit_square = Index{1} << (2 * norm_bits);
    Index total = 0;
    Index squares = 0;
    for (const Index sum : sums) {
      total += sum;
      squares += sum * sum;
    }
    mean = static_cast<std::int32_t>((total << norm_bits) / std::ssize(sums));
    const Index variance = (squares * (unit_square / std::ssize(sums)) - Index{mean} * mean) / unit_square;
    inverse_deviation = inverse_sqrt(variance < 1 ? least_variance : static_cast<std::int32_t>(variance));
  }
};

}  // namespace weft::inline v1::detail::lstm

#pragma once

// Seeded LSTMs of every variant and type.

#include <cmath>
#include <optional>

#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "weft/ops/unidirectional_sequence_lstm.hpp"

namespace weft::test {

inline void check_same(const AnyConstView& got, const AnyConstView& want, Tolerance tolerance = exact) {
  const std::string mismatch = difference(got, want, tolerance);
  INFO(mismatch);
  CHECK(mismatch.empty());
}

struct LstmCase {
  DataType type = DataType::float32;
  /// Of the matrices.
  DataType weight_type = type;
  int inputs = 5;
  int units = 7;
  /// 0 for no projection.
  int projection = 0;
  bool projection_bias = false;
  bool coupled = false;
  bool peephole = false;
  bool normalized = false;

  /// The 8 combinations of the last three, each with no projection, one with a bias and one without.
  static constexpr int variants = 24;

  LstmCase with_variant(int variant, int outputs) const {
    LstmCase result = *this;
    result.coupled = (variant & 1) != 0;
    result.peephole = (variant & 2) != 0;
    result.normalized = (variant & 4) != 0;
    result.projection = variant >= 8 ? outputs : 0;
    result.projection_bias = variant >= 16;
    return result;
  }

  int outputs() const { return projection > 0 ? projection : units; }
  bool integer() const { return !detail::is_float(type); }

  std::string name() const {
    return detail::text(type, " with ", weight_type, ", sizes ", std::array{inputs, units, projection},
                        ", groups ", std::array{projection_bias, coupled, peephole, normalized});
  }
};

/// Values of the given reach about 0, in any type.
inline AnyTensor random_values(Random& random, DataType type, const Shape& shape, float reach,
                               bool symmetric = true) {
  Quantization quantization = random.quantization(type, reach);
  if (symmetric && type != DataType::uint8) quantization.zero_point = 0;
  return random.tensor({type, shape, quantization}, -reach, reach);
}

/// Weights that keep the gates mostly off their flat ends, and the recurrence stable.
inline LstmWeights random_weights(Random& random, const LstmCase& lstm) {
  const DataType vector_type = lstm.integer() ? DataType::int16 : lstm.type;
  const auto matrix = [&](int rows, int columns) {
    const AnyTensor values = random_values(random, lstm.weight_type, {rows, columns},
                                           1.5F / std::sqrt(static_cast<float>(columns)));
    TensorInfo info = values.info();
    if (lstm.weight_type == DataType::uint8) info.quantization.zero_point = 120;
    return LstmTensor(AnyConstView(values.data(), info));
  };
  const auto vector = [&] { return LstmTensor(random_values(random, vector_type, {lstm.units}, 1)); };
  const auto bias = [&](int size) {
    const DataType sum_type =
        lstm.type == DataType::int16 && !lstm.normalized ? DataType::int64 : DataType::int32;
    return LstmTensor(random.tensor({lstm.integer() ? sum_type : lstm.type, {size}}));
  };
  const auto gate = [&] {
    return LstmGate{matrix(lstm.units, lstm.inputs), matrix(lstm.units, lstm.outputs()), bias(lstm.units)};
  };
  const auto input_vector = [&] { return lstm.coupled ? std::nullopt : std::optional(vector()); };

  LstmWeights weights{.forget_gate = gate(), .cell_gate = gate(), .output_gate = gate()};
  if (!lstm.coupled) weights.input_gate = gate();
  if (lstm.peephole) weights.peephole = LstmPeephole{input_vector(), vector(), vector()};
  if (lstm.normalized) weights.layer_norm = LstmLayerNorm{input_vector(), vector(), vector(), vector()};
  if (lstm.projection > 0) weights.projection = LstmProjection{matrix(lstm.projection, lstm.units)};
  if (lstm.projection_bias) weights.projection->bias = bias(lstm.projection);
  return weights;
}

inline std::vector<AnyTensor> tensors_of(const LstmWeights& weights) {
  const auto list = detail::lstm::weight_list(weights);
  return {list.begin(), list.end()};
}

/// `leading` is the input's shape without its last axis. The state is not zero.
inline Problem random_problem(Random& random, const LstmCase& lstm, Shape leading, std::int64_t batch) {
  leading.push_back(lstm.inputs);
  const Quantization cell =
      lstm.integer() ? Quantization{std::ldexp(1.0F, -random.integer(9, 15))} : Quantization{};
  Problem problem{.name = detail::text(lstm.name(), " on ", leading),
                  .inputs = {random_values(random, lstm.type, leading, 2, false),
                             random_values(random, lstm.type, {batch, lstm.outputs()}, 1, false),
                             random.tensor({detail::lstm_cell_type(lstm.type), {batch, lstm.units}, cell})},
                  .weights = tensors_of(random_weights(random, lstm))};
  problem.outputs = {problem.inputs[1].info(), problem.inputs[1].info(), problem.inputs[2].info()};
  return problem;
}

}  // namespace weft::test

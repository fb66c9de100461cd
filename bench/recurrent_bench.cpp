// The LSTMs, and the latency of a stream. recurrent_litert.py times the same sequences beside LiteRT.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "support/operators.hpp"
#include "weft/cpu/lstm.hpp"
#include "weft/cpu/qlstm.hpp"
#include "weft/cpu/quantized_lstm.hpp"
#include "weft/cpu/unidirectional_sequence_lstm.hpp"
#include "weft/opencl.hpp"

namespace weft::bench {
namespace {

namespace lstm = detail::lstm;

/// Four gates, and as many inputs as units. `steps` is 0 for the operators that take one.
Problem plain_lstm(DataType type, int units, int batch, int steps = 0) {
  const bool integer = !detail::is_float(type);
  const float reach = 1 / std::sqrt(static_cast<float>(units));
  Quantization unit = integer ? detail::unit_quantization(type) : Quantization{};
  const TensorInfo output{type, {batch, units}, unit};
  const TensorInfo cell{detail::lstm_cell_type(type), output.shape, {.scale = integer ? 0x1p-11F : 0}};
  const TensorInfo input{type, steps == 0 ? output.shape : Shape{steps, batch, units}, unit};
  Problem problem{.inputs = {{input}, {output}, {cell}},
                  .weights = std::vector<Operand>(lstm::weight_count),
                  .outputs = {output, output, cell},
                  .on_reference = steps * batch * units < 20'000};
  unit.scale *= reach;
  const Operand matrix =
      integer ? Operand{{type, {units, units}, unit}} : Operand{{type, {units, units}}, -reach, reach};
  for (const lstm::Gate gate : lstm::all_gates) {
    problem.weights[lstm::input_weights[gate]] = problem.weights[lstm::recurrent_weights[gate]] = matrix;
    problem.weights[lstm::gate_bias[gate]] = {{integer ? DataType::int32 : type, {units}}};
  }
  return problem;
}

Tensor<float> waves(const Shape& shape, float amplitude) {
  Tensor<float> tensor(shape);
  for (float phase = 0; float& value : tensor) value = amplitude * std::sin(phase += 2.4F);
  return tensor;
}

/// One audio stream, a sample at each step. A callback must meet its deadline every time, so this reports
/// the slow blocks too. In silence the state decays towards the denormals.
void stream_blocks(benchmark::State& run) {
  using Clock = std::chrono::steady_clock;
  const auto units = run.range(0);
  const bool silent = run.range(2) != 0;
  UnidirectionalSequenceLstm<float> effect(
      Cpu(), {}, LstmWeights::from_pytorch({waves({4 * units, 1}, 0.5F), waves({4 * units, units}, 0.05F)}));
  auto state = effect.make_state();
  Tensor<float> block = waves({1, run.range(1), 1}, 1);
  Tensor<float> output(effect.output_shape(block.shape()));
  effect(block, state, output);
  if (silent) std::fill(block.begin(), block.end(), 0.0F);

  std::vector<double> microseconds(run.max_iterations);
  auto next = microseconds.begin();
  for ([[maybe_unused]] const auto iteration : run) {
    const auto start = Clock::now();
    effect(block, state, output);
    *next++ = std::chrono::duration<double, std::micro>(Clock::now() - start).count();
  }
  std::sort(microseconds.begin(), microseconds.end());
  run.counters["median_us"] = microseconds[microseconds.size() / 2];
  run.counters["p99_us"] = microseconds[microseconds.size() * 99 / 100];
  run.counters["worst_us"] = microseconds.back();
}

BENCHMARK(stream_blocks)
    ->ArgNames({"units", "steps", "silent"})
    ->ArgsProduct({{16, 24, 40}, {1, 32, 512}, {0, 1}})
    ->Iterations(5000);

const Suite suite([] {
  add("256_units", LstmParams{}, plain_lstm(DataType::float32, 256, 1));
  add("256_units", QLstmParams{}, plain_lstm(DataType::int8, 256, 1));
  add("256_units", QuantizedLstmParams{}, plain_lstm(DataType::uint8, 256, 1));
  for (const DataType type : {DataType::float32, DataType::int8}) {
    for (const int units : {128, 512}) {
      for (const int batch : {1, 16}) {
        add(detail::text(units, "_units_batch_", batch), UnidirectionalSequenceLstmParams{.time_major = true},
            plain_lstm(type, units, batch, 100));
      }
    }
  }
});

}  // namespace
}  // namespace weft::bench

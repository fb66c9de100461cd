#include <limits>
#include <map>

#include "ops/recurrent_cases.hpp"
#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/conformance.hpp"
#include "weft/cpu/lstm.hpp"
#include "weft/cpu/qlstm.hpp"
#include "weft/cpu/quantized_lstm.hpp"
#include "weft/cpu/unidirectional_sequence_lstm.hpp"

#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif

namespace weft::test::recurrent_test {
namespace {

using SequenceParams = UnidirectionalSequenceLstmParams;
using Tensors = std::vector<AnyTensor>;
using detail::real_values;
using enum DataType;
namespace lstm = detail::lstm;

/// A case may leave out the states, which are then held to those of `Reference`.
void check_case(const Subject& subject, const Vector& vector, double cell_steps = 0) {
  Problem problem{.name = vector.name,
                  .inputs = {vector.input(), vector.input("output_state_in"), vector.input("cell_state_in")}};
  for (const std::string_view name : lstm::weight_names)
    problem.weights.push_back(vector.input(std::string(name)));
  problem.outputs = {vector.output().info(), problem.inputs[1].info(), problem.inputs[2].info()};
  INFO(vector.name);
  Tensors expected = run_reference(subject, problem);
  for (int port = 0;
       const std::string& name : std::vector<std::string>{"output", "output_state_out", "cell_state_out"}) {
    AnyTensor& result = expected[port++];
    if (!vector.outputs.contains(name)) continue;
    const bool loose = cell_steps > 0 && name == "cell_state_out";
    check_same(result, vector.output(name), loose ? Tolerance{cell_steps} : usual_tolerance(result.info()));
    if (detail::is_float(result.type())) result = vector.output(name);
  }
  // Integers are the bytes of `Reference`, which have just been checked.
  check_expected(subject, problem, expected, same_bytes_if_integer(expected[0].info()));
}

TEST_CASE("the LSTMs pass their conformance vectors") {
  for (const Vector& vector : vectors("lstm"))
    check_case(
        LstmParams{.cell_clip = vector.real("cell_clip"), .projection_clip = vector.real("projection_clip")},
        vector);
  for (const Vector& vector : vectors("unidirectional_sequence_lstm")) {
    check_case(SequenceParams{.cell_clip = vector.real("cell_clip"),
                              .projection_clip = vector.real("projection_clip"),
                              .time_major = vector.flag("time_major")},
               vector);
  }
  for (const Vector& vector : vectors("quantized_lstm")) check_case(QuantizedLstmParams{}, vector);
  for (const Vector& vector : vectors("qlstm")) {
    const auto scale = [&](const std::string& gate) { return vector.real(gate + "_intermediate_scale"); };
    const LstmScales scales{scale("input"),
                            scale("forget"),
                            scale("cell"),
                            scale("output"),
                            {vector.real("hidden_scale"), vector.integer("hidden_zero_point")}};
    check_case(QLstmParams{vector.real("cell_clip"), vector.real("projection_clip"), scales}, vector, 16);
  }
}

SequenceParams random_params(Random& random, const LstmCase& cell) {
  SequenceParams params{.cell_clip = random.pick({0.0F, 0.7F}),
                        .projection_clip = random.pick({0.0F, 0.3F}),
                        .time_major = random.chance()};
  if (!cell.integer()) {
    params.activation =
        random.chance() ? LstmActivation::tanh : static_cast<LstmActivation>(random.integer(0, 5));
    return params;
  }
  const auto scale = [&] { return random.real(1e-4F, 2e-3F); };
  params.scales = {scale(), scale(), scale(), scale(),
                   random.chance() ? random.quantization(cell.type, 1) : Quantization{}};
  return params;
}

TEST_CASE("every variant of a sequence agrees on all backends") {
  const auto [type, weight_type] = GENERATE(table<DataType, DataType>(
      {{float32, float32}, {float16, float16}, {float32, int8}, {int8, int8}, {int16, int8}}));
  Random random(static_cast<int>(type) * 10 + static_cast<int>(weight_type));
  for (int variant = 0; variant < LstmCase::variants; ++variant) {
    LstmCase cell = LstmCase{type, weight_type, random.edge_size(40), random.edge_size(70)}.with_variant(
        variant, random.edge_size(40));
    // Normalising two or three floats magnifies their rounding without bound.
    if (cell.normalized && !cell.integer()) cell.units = std::max(cell.units, 7);
    const SequenceParams params = random_params(random, cell);
    const int batch = random.pick({1, 1, 2, 5});
    const int steps = random.integer(1, 4);
    check_against_reference(
        params,
        random_problem(random, cell, params.time_major ? Shape{steps, batch} : Shape{batch, steps}, batch));
  }
}

TEST_CASE("single steps, large batches and empty sequences agree on all backends") {
  Random random(2);
  for (int round = 0; round < 6; ++round) {
    const LstmCase cell{uint8, uint8, random.edge_size(), random.edge_size()};
    check_against_reference(QuantizedLstmParams{}, random_problem(random, cell, {round}, round));
  }
  const LstmCase small = LstmCase{int8}.with_variant(LstmCase::variants - 1, 3);
  check_against_reference(QLstmParams{.cell_clip = 1}, random_problem(random, small, {2}, 2));
  check_against_reference(SequenceParams{}, random_problem(random, small, {2, 0}, 2));
  check_against_reference(LstmParams{}, random_problem(random, {float32, uint8}, {2}, 2));
  for (const DataType type : {float32, int8}) {
    for (const int variant : {0, LstmCase::variants - 2})
      check_against_reference(
          SequenceParams{},
          random_problem(random, LstmCase{type, type, 9, 150}.with_variant(variant, 70), {33, 2}, 33));
  }
}

TEST_CASE("a NaN spreads through its own item of the batch alone") {
  Random random(3);
  Problem problem = random_problem(random, {}, {2, 3}, 2);
  problem.inputs[0].as<float>()(0, 1, 0) = std::numeric_limits<float>::quiet_NaN();
  const SequenceParams params{.cell_clip = 1};
  const Tensors results = run_reference(params, problem);
  CHECK(std::isfinite(results[0].as<float>()(0, 0, 0)));
  CHECK(std::isnan(results[0].as<float>()(0, 2, 0)));
  CHECK(std::isfinite(results[0].as<float>()(1, 2, 0)));
  check_against_reference(params, problem);
}

/// The float LSTM that an integer one stands for.
Problem dequantized(const Problem& problem, const LstmCase& cell, float hidden_scale) {
  const auto scale_of = [&](int position) { return problem.weights[position].quantization().scale_at(); };
  const auto real = [](const AnyTensor& tensor, float unit = 1) -> AnyTensor {
    if (!tensor.info().present()) return {};
    auto values = Tensor<float>::from(tensor.shape(), real_values(tensor));
    for (float& value : values) value *= unit;
    return values;
  };
  std::map<int, float> units{{lstm::projection_bias, scale_of(lstm::projection_weights) * hidden_scale}};
  for (const lstm::Gate gate : lstm::all_gates) {
    units[lstm::gate_bias[gate]] =
        cell.normalized ? scale_of(lstm::norm_weights[gate]) / 1024
                        : scale_of(lstm::input_weights[gate]) * problem.inputs[0].quantization().scale;
  }
  Problem result;
  for (const AnyTensor& input : problem.inputs) result.inputs.push_back(real(input));
  for (int position = 0; position < lstm::weight_count; ++position)
    result.weights.push_back(real(problem.weights[position], units.contains(position) ? units[position] : 1));
  result.outputs.assign(lstm::port_count, {float32});
  return result;
}

TEST_CASE("an integer step is the float one, but for rounding") {
  const DataType type = GENERATE(int8, int16, uint8);
  Random random(4);
  for (int variant = 0; variant < (type == uint8 ? 1 : LstmCase::variants); ++variant) {
    const LstmCase cell = LstmCase{type, type == uint8 ? uint8 : int8, 9, 16}.with_variant(variant, 6);
    Problem problem = random_problem(random, cell, {3}, 3);
    const Quantization unit = detail::unit_quantization(type);
    problem.outputs[0].quantization =
        problem.outputs[1].quantization = {unit.scale * 1.25F, unit.zero_point - 9};
    problem.outputs[2].quantization = {0x1p-14F};
    for (const int port : {1, 2}) problem.inputs[port] = random.tensor(problem.outputs[port]);
    const Subject subject = type == uint8 ? Subject(QuantizedLstmParams{})
                                          : Subject(QLstmParams{.cell_clip = 1.9F, .projection_clip = 0.4F});
    const Tensors found = run_reference(subject, problem);
    const Tensors wanted =
        run_reference(LstmParams{.cell_clip = type == uint8 ? 2 : 1.9F, .projection_clip = 0.4F},
                      dequantized(problem, cell, unit.scale));
    for (const int port : {0, 2}) {
      INFO(problem.name);
      const double allowed = 0.002 + (port == 0 ? 2 * unit.scale : 0);
      check_same(Tensor<float>::from(found[port].shape(), real_values(found[port])), wanted[port], {allowed});
    }
  }
}

TEST_CASE("the fixed-point curves follow the real ones") {
  double worst = 0;
  for (int x = -32768; x < 32768; ++x) {
    worst = std::max(worst, std::abs(lstm::Curve::sigmoid()(x) - 32768 / (1 + std::exp(-x / 4096.0))));
    for (int bits = 0; bits <= lstm::max_cell_integer_bits; ++bits)
      worst =
          std::max(worst, std::abs(lstm::Curve::tanh(bits)(x) - 32768 * std::tanh(std::ldexp(x, bits - 15))));
  }
  CHECK(worst < 16);
}

/// Moves tensors to and from a backend.
template <class Backend>
struct Memory {
  Backend backend;

  template <class T>
  auto put(const Tensor<T>& host) const {
    if constexpr (detail::HostContext<Backend>) {
      return host;
    } else {
      return backend.upload(host);
    }
  }

  AnyTensor get(const auto& tensor) const {
    if constexpr (detail::HostContext<Backend>) {
      return AnyTensor(AnyConstView(tensor));
    } else {
      return backend.download(tensor);
    }
  }
};

template <class T, class Step, class Backend>
void check_whole_against_steps(const Backend& backend, const LstmCase& cell, Tolerance tolerance) {
  constexpr int steps = 6;
  constexpr int batch = 2;
  const Memory<Backend> memory{backend};
  Random random(5);
  const LstmWeights weights = random_weights(random, cell);
  UnidirectionalSequenceLstm<T, Backend> whole(backend, {.time_major = true}, weights);
  detail::LstmFunctor<Step, T, Backend> step(backend, {}, weights);
  const Tensor<T> x(random_values(random, cell.type, {steps, batch, cell.inputs}, 2, false).template as<T>());
  auto state = whole.make_state(batch, {.output = random.quantization(cell.type, 1)});
  const auto start = state;
  const Quantization quantization = state.output().quantization();
  auto y = memory.put(Tensor<T>(whole.output_shape(x.shape()), quantization));
  whole(memory.put(x), state, y);
  const AnyTensor expected = memory.get(y);

  auto stepped = state;
  stepped = start;
  for (int time = 0; time < steps; ++time) {
    auto row = memory.put(Tensor<T>({batch, cell.outputs()}, quantization));
    step(memory.put(Tensor<T>(TensorView<const T>(&x(time, 0, 0), {batch, cell.inputs}, x.quantization()))),
         stepped, row);
    check_same(memory.get(row), TensorView<const T>(&expected.as<T>()(time, 0, 0), row.shape()), tolerance);
  }
  check_same(memory.get(stepped.cell()), memory.get(state.cell()), tolerance);
  check_same(memory.get(stepped.output()), memory.get(state.output()), tolerance);

  whole(memory.put(x), state, y);
  CHECK_FALSE(difference(memory.get(y), expected).empty());
  state.reset();
  for (const float value : real_values(memory.get(state.output()))) CHECK(value == 0);
  whole(memory.put(x), state, y);
  check_same(memory.get(y), expected);
}

TEST_CASE("a sequence run whole equals its steps, and its state can be saved and reset") {
  const int variant = GENERATE(0, 11, 22);
  const auto check = [&](const auto& backend) {
    check_whole_against_steps<float, LstmParams>(backend, LstmCase{float32}.with_variant(variant, 4), exact);
    check_whole_against_steps<half, LstmParams>(backend, LstmCase{float16}.with_variant(variant, 4), exact);
    check_whole_against_steps<std::int8_t, QLstmParams>(backend, LstmCase{int8}.with_variant(variant, 4),
                                                        exact);
  };
  check(Reference());
  for (const Cpu& cpu : cpus()) check(cpu);
#if WEFT_TEST_OPENCL
  check(gpu());
#endif
}

TEST_CASE("a stream allocates nothing once it is prepared") {
  Random random(6);
  UnidirectionalSequenceLstm<float> sequence(Cpu(), {},
                                             random_weights(random, LstmCase{}.with_variant(22, 5)));
  Tensor<float> block({1, 64, 5});
  auto state = sequence.make_state();
  auto saved = state;
  sequence.prepare(block, state, block);
  CHECK(count_allocations([&] {
          for (const int steps : {64, 1, 17, 0, 64}) {
            const TensorView<float> part(block.data(), {1, steps, 5});
            sequence(part, state, part);
            saved = state;
          }
          state.reset();
        }) == 0);
}

TEST_CASE("a decaying state skips the denormals, and the caller's mode is kept") {
  const Tensor<float> zeros({4, 1});
  Lstm<float> cell(Cpu(), {}, LstmWeights::from_pytorch({zeros, zeros}));  // each step halves the cell
  auto state = cell.make_state();
  state.cell()(0, 0) = std::numeric_limits<float>::min() * 2;
  Tensor<float> x({1, 1});
  cell(x, state, x);
  CHECK(state.cell()(0, 0) == std::numeric_limits<float>::min());
  cell(x, state, x);
  const volatile float smallest = std::numeric_limits<float>::min();
  constexpr bool can_flush = WEFT_X86 || WEFT_NEON || WEFT_NEON32;  // elsewhere there is no such mode
  CHECK(state.cell()(0, 0) == (can_flush ? 0 : smallest / 2));
  CHECK(smallest / 2 > 0);
}

TEST_CASE("PyTorch's and Keras's gates come in the order input, forget, cell, output") {
  const auto input = Tensor<float>::from({4, 2}, {0.1F, 0.2F, 0.3F, 0.4F, 0.5F, 0.6F, 0.7F, 0.8F});
  const auto kernel = Tensor<float>::from({2, 4}, {0.1F, 0.3F, 0.5F, 0.7F, 0.2F, 0.4F, 0.6F, 0.8F});
  const auto recurrent = Tensor<float>::from({4, 1}, {-1, 1, -2, 2});
  const auto bias = Tensor<float>::from({4}, {0.5F, 0.25F, 0, -0.25F});
  const auto twice_bias = Tensor<float>::from({4}, {1, 0.5F, 0, -0.5F});
  const auto projection = Tensor<float>::from({1, 1}, {3});
  const auto sigmoid = [](double x) { return 1 / (1 + std::exp(-x)); };
  // For x = (1, -2), h = 0.5 and c = 2.
  const double cell = sigmoid(-0.5 + 0.5 + 0.5) * 2 + sigmoid(-0.3 - 0.5 + 1) * std::tanh(-0.7 - 1);
  const double output = sigmoid(-0.9 + 1 - 0.5) * std::tanh(cell);
  const auto run = [](const LstmWeights& weights) {
    Lstm<float> step(Cpu(), {}, weights);
    auto state = step.make_state();
    state.output()(0, 0) = 0.5F;
    state.cell()(0, 0) = 2;
    Tensor<float> y({1, 1});
    step(Tensor<float>::from({1, 2}, {1, -2}), state, y);
    return y(0, 0);
  };
  CHECK(std::abs(run(LstmWeights::from_pytorch({input, recurrent, bias, bias})) - output) < 1e-6);
  CHECK(std::abs(run(LstmWeights::from_pytorch({input, recurrent, twice_bias, {}, projection})) -
                 3 * output) < 1e-6);
  CHECK(std::abs(run(LstmWeights::from_keras(
                     {kernel, TensorView<const float>(recurrent.data(), {1, 4}), twice_bias})) -
                 output) < 1e-6);
  CHECK_THROWS_WITH(LstmWeights::from_pytorch({input, input}),
                    mentions("weight_hh has the shape [4, 2], expected [4, 1]"));
  CHECK_THROWS_WITH(LstmWeights::from_pytorch({input, recurrent, input}), mentions("bias_ih"));
  CHECK_THROWS_WITH(LstmWeights::from_keras({input, recurrent}), mentions("kernel has the shape [4, 2]"));
}

TEST_CASE("the activations that LiteRT cannot confirm follow their definitions") {
  const Tensor<float> zeros({4, 1});
  const auto bias = Tensor<float>::from({4}, {0, 0, -3, 0});  // every other gate is half open
  const auto one = [](float value) { return AnyTensor(Tensor<float>::from({1, 1}, {value})); };
  const Problem problem{.inputs = {one(0), one(0), one(-5)},
                        .weights = tensors_of(LstmWeights::from_pytorch({zeros, zeros, bias}))};
  check_expected(LstmParams{LstmActivation::none}, problem, {one(-2), one(-2), one(-4)});
  const auto sigmoid = [](float x) { return 1 / (1 + std::exp(-x)); };
  const float cell = (sigmoid(-3) - 5) / 2;
  check_expected(LstmParams{LstmActivation::sigmoid}, problem,
                 {one(sigmoid(cell) / 2), one(sigmoid(cell) / 2), one(cell)});
}

template <class Group>
concept ForgetAloneCompiles = requires(LstmTensor tensor) {
  Group{std::nullopt, tensor};
};

static_assert(!ForgetAloneCompiles<LstmPeephole> && !ForgetAloneCompiles<LstmLayerNorm>);

TEST_CASE("a weight that is missing or of the wrong shape or type is refused by name") {
  const DataType type = GENERATE(float32, int8);
  Random random(7);
  const Problem sound = random_problem(random, LstmCase{type}.with_variant(22, 3), {1, 1}, 1);
  for (int position = 0; position < lstm::weight_count; ++position) {
    const std::string name(lstm::weight_names[position]);
    const TensorInfo info = sound.weights[position].info();
    const auto run_with = [&](const AnyTensor& weight) {
      Problem problem = sound;
      problem.weights[position] = weight;
      run_reference(SequenceParams{}, problem);
    };
    INFO(name);
    CHECK_THROWS_WITH(run_with(AnyTensor(TensorInfo{info.type, {2, 2, 2}, info.quantization})),
                      mentions(name));
    CHECK_THROWS_WITH(run_with(AnyTensor(TensorInfo{boolean, info.shape})), mentions(name));
    Shape longer = info.shape;
    ++longer[0];
    CHECK_THROWS_WITH(run_with(AnyTensor(TensorInfo{info.type, longer, info.quantization})), mentions(name));
    if (position != lstm::projection_bias) CHECK_THROWS_WITH(run_with({}), mentions(name));
  }
}

TEST_CASE("parameters and tensors that do not suit an LSTM are refused") {
  Random random(8);
  const Cpu cpu;
  const LstmWeights weights = random_weights(random, {int8});
  CHECK_THROWS_WITH(QLstm<>(cpu, {.cell_clip = -1}, weights), mentions("QLstm: cell_clip is -1"));
  CHECK_THROWS_WITH(
      UnidirectionalSequenceLstm<std::int8_t>(cpu, {.activation = LstmActivation::relu}, weights),
      mentions("tanh"));
  CHECK_THROWS_WITH(QuantizedLstm<>(cpu, {}, random_weights(random, LstmCase{uint8}.with_variant(2, 0))),
                    mentions("cell_to_input_weights is given"));

  QLstm<> step(cpu, {}, weights);
  const auto call = [&](const Shape& input, QLstm<>::State state, float output_scale = 1.0F / 128) {
    Tensor<std::int8_t> y({1, 7}, {output_scale});
    step(Tensor<std::int8_t>(input, {0.1F}), state, y);
  };
  CHECK_NOTHROW(call({1, 5}, step.make_state()));
  CHECK_THROWS_WITH(call({1, 6}, step.make_state()), mentions("expected rows of 5"));
  CHECK_THROWS_WITH(call({1, 5}, step.make_state(2)),
                    mentions("the output state has the shape [2, 7], expected [1, 7]"));
  CHECK_THROWS_WITH(call({1, 5}, step.make_state(1, {.cell = {0.003F}})), mentions("power of two"));
  CHECK_THROWS_WITH(call({1, 5}, step.make_state(), 0.5F), mentions("like the output state"));
}

}  // namespace
}  // namespace weft::test::recurrent_test

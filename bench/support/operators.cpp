#include "support/operators.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <memory>
#include <random>
#include <type_traits>

#include "support/machine.hpp"

namespace weft::bench {
namespace {

using Tensors = std::vector<AnyTensor>;

AnyTensor make_tensor(const Operand& operand, std::mt19937& engine) {
  if (!operand.info.present()) return {};
  AnyTensor tensor(operand.info);
  detail::visit_type(tensor.type(), [&]<class T>(T) {
    constexpr bool integral = std::is_integral_v<T>;
    const detail::IntegerRange byte = detail::integer_range(sizeof(T) == 1 ? tensor.type() : DataType::int8);
    const bool ranged = operand.low < operand.high;
    const double low = ranged ? operand.low : integral ? static_cast<double>(byte.min) : -1;
    const double high = ranged ? operand.high : integral ? static_cast<double>(byte.max) : 1;
    std::uniform_real_distribution<double> values(low, high);
    std::generate_n(tensor.as<T>().data(), tensor.size(), [&] {
      return static_cast<T>(static_cast<float>(integral ? std::round(values(engine)) : values(engine)));
    });
  });
  return tensor;
}

/// The tensors of a problem, and the work of one call.
struct Workload {
  Tensors inputs;
  Tensors weights;
  Tensors outputs;
  std::size_t bytes = 0;
  double operations = 0;

  Workload(const Operation& operation, const Problem& problem) {
    std::mt19937 engine;
    const auto make_all = [&](const std::vector<Operand>& operands, Tensors& tensors) {
      std::vector<TensorInfo> infos;
      for (const Operand& operand : operands)
        infos.push_back(tensors.emplace_back(make_tensor(operand, engine)).info());
      return infos;
    };
    const std::vector<TensorInfo> input_infos = make_all(problem.inputs, inputs);
    const std::vector<TensorInfo> weight_infos = make_all(problem.weights, weights);
    const detail::Operands operands{input_infos, weight_infos};
    const detail::Validator validator(operation);

    std::vector<TensorInfo> output_infos = problem.outputs;
    for (int index = 0; index < validator.output_count(); ++index) {
      if (index == std::ssize(output_infos)) {
        const DataType type = validator.output_type(operands, index);
        output_infos.push_back(!inputs.empty() && inputs[0].type() == type ? input_infos[0] : info(type));
      }
      output_infos[index].shape = validator.output_shape(operands, index);
      outputs.emplace_back(output_infos[index]);
    }
    for (const Tensors* tensors : {&inputs, &weights, &outputs}) {
      for (const AnyTensor& tensor : *tensors) bytes += tensor.info().bytes();
    }
    if (problem.bytes != 0) bytes = problem.bytes;
    operations = 2 * static_cast<double>(validator.macs(operands, output_infos));
  }
};

DataType element_type(const Problem& problem) {
  if (!problem.inputs.empty()) return problem.inputs[0].info.type;
  return problem.outputs.empty() ? problem.weights.at(0).info.type : problem.outputs[0].type;
}

/// Where an operator runs, and the machine whose limits it is held against.
struct Host {
  const Cpu& machine = cpu();

  static AnyView place(AnyTensor& tensor) { return tensor; }
  static void wait() {}
};

struct Device {
  const OpenCL& machine;

  AnyDeviceTensor place(const AnyTensor& tensor) const { return machine.upload(tensor); }
  void wait() const { machine.wait(); }
};

/// One benchmark. Google Benchmark runs it several times, to choose a number of iterations.
struct Case {
  Subject subject;
  Problem problem;
  /// Of the machine's peak or bandwidth, measured just after the first of those runs.
  double share = 0;
};

/// The best `rate` over the best `limit`, as they take turns: a shared machine's speed changes by the second.
double share_of_limit(FunctionRef<double()> rate, FunctionRef<double()> limit) {
  constexpr int turns = 3;
  double best_rate = 0;
  double best_limit = 0;
  for (int turn = 0; turn < turns; ++turn) {
    best_rate = std::max(best_rate, rate());
    best_limit = std::max(best_limit, limit());
  }
  return best_rate / best_limit;
}

template <class Backend, class Place>
void measure(benchmark::State& state, const Backend& backend, const Place& place,
             detail::KernelFactory<Backend> factory, Case& bench) {
  const Operation& operation = bench.subject.operation;
  Workload work(operation, bench.problem);
  const DataType type = element_type(bench.problem);
  detail::Operator<Backend> op(backend, operation, type,
                               std::vector<AnyConstView>(work.weights.begin(), work.weights.end()), factory);
  std::vector<detail::InputOf<Backend>> inputs;
  std::vector<detail::OutputOf<Backend>> outputs;
  for (AnyTensor& input : work.inputs) inputs.emplace_back(place.place(input));
  for (AnyTensor& output : work.outputs) outputs.push_back(place.place(output));
  op(inputs, outputs);
  place.wait();

  // One batch, so that a device's queue stays full and is waited for only at the end.
  const auto start = std::chrono::steady_clock::now();
  while (state.KeepRunningBatch(state.max_iterations)) {
    for (auto left = state.max_iterations; left > 0; --left) op(inputs, outputs);
    place.wait();
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  const double calls = static_cast<double>(state.iterations()) / seconds.count();

  const bool computes = work.operations > 0;
  const double amount = computes ? work.operations : static_cast<double>(work.bytes);
  const auto rate = [&] {
    return amount * calls_per_second([&] { op(inputs, outputs); }, [&] { place.wait(); });
  };
  const auto limit = [&] {
    return computes ? arithmetic_peak(place.machine, type) : copy_bandwidth(place.machine, work.bytes);
  };
  constexpr double least_calls_for_turns = 10;  // a second, so that slow cases do not take minutes
  if (bench.share == 0)
    bench.share = calls < least_calls_for_turns ? amount * calls / limit() : share_of_limit(rate, limit);
  state.counters["bytes/s"] = static_cast<double>(work.bytes) * calls;
  if (computes) state.counters["FLOP/s"] = amount * calls;
  state.counters[computes ? "%peak" : "%copy"] = 100 * bench.share;
  state.SetLabel(detail::text(describe(place.machine), ' ', op.variant()));
}

}  // namespace

TensorInfo info(DataType type, const Shape& shape) {
  constexpr float byte_scale = 1.0F / 64;
  switch (type) {
    case DataType::int8: return {type, shape, {.scale = byte_scale, .zero_point = -3}};
    case DataType::uint8: return {type, shape, {.scale = byte_scale, .zero_point = 125}};
    case DataType::int16: return {type, shape, {.scale = byte_scale / 256}};
    default: return {type, shape};
  }
}

void add(const std::string& label, const Subject& subject, const Problem& problem) {
  const DataType type = element_type(problem);
  const auto add_on = [&](std::string_view backend, const auto& body) {
    const std::string name = detail::text(subject.operation.name(), '/', label, '/', type, '/', backend);
    const auto run = [body, bench = std::make_shared<Case>(Case{subject, problem})](benchmark::State& state) {
      body(state, *bench);
    };
    benchmark::RegisterBenchmark(name.c_str(), run)->UseRealTime()->Unit(benchmark::kMicrosecond);
  };
  if (problem.on_reference) {
    add_on(Reference::name, [type](benchmark::State& state, Case& bench) {
      measure(state, Reference(), Host{}, bench.subject.reference(type), bench);
    });
  }
  add_on(Cpu::name, [type](benchmark::State& state, Case& bench) {
    measure(state, cpu(), Host{}, bench.subject.cpu(type), bench);
  });
  add_on(OpenCL::name, [type](benchmark::State& state, Case& bench) {
    if (gpu() == nullptr) return state.SkipWithError("found no OpenCL device");
    measure(state, *gpu(), Device{*gpu()}, bench.subject.opencl(type), bench);
  });
}

}  // namespace weft::bench

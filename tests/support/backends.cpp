#include "support/backends.hpp"

#include <map>
#include <memory>
#include <thread>

#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/conformance.hpp"
#include "support/effort.hpp"
#include "support/guarded.hpp"
#include "weft/detail/cpu/runtime/fork_join_pool.hpp"

#if WEFT_TEST_OPENCL
#include "weft/detail/opencl/runtime/launch.hpp"
#endif

namespace weft::test {
namespace {

using Tensors = std::vector<AnyTensor>;

template <class Backend>
detail::Operator<Backend> make(const Backend& backend, const Operation& operation, const Problem& problem,
                               detail::KernelFactory<Backend> (*find)(DataType)) {
  const DataType type = problem.inputs.empty() ? problem.outputs.at(0).type : problem.inputs[0].type();
  const Tensors freed_at_once = problem.weights;
  const std::vector<AnyConstView> weights(freed_at_once.begin(), freed_at_once.end());
  const detail::Operator<Backend> original(backend, operation, type, weights, find(type));
  return detail::Operator<Backend>(original);  // a copy must work without its original
}

std::vector<TensorInfo> infos_of(const Tensors& tensors) {
  std::vector<TensorInfo> infos;
  for (const AnyTensor& tensor : tensors) infos.push_back(tensor.info());
  return infos;
}

template <class Backend>
std::vector<TensorInfo> output_infos(const detail::Operator<Backend>& op, const Problem& problem) {
  const std::vector<TensorInfo> inputs = infos_of(problem.inputs);
  std::vector<TensorInfo> outputs = problem.outputs.empty() ? std::vector{inputs.at(0)} : problem.outputs;
  for (int index = 0; TensorInfo & output : outputs) output.shape = op.output_shape(inputs, index++);
  return outputs;
}

template <class Backend>
Tensors run_on_host(detail::Operator<Backend> op, const Problem& problem) {
  const std::vector<TensorInfo> infos = output_infos(op, problem);
  std::vector<GuardedMemory> memory;
  std::vector<AnyConstView> inputs;
  std::vector<AnyView> outputs;
  const auto place_tensors = [&](GuardedMemory::Side side) {
    const auto place = [&](const TensorInfo& info) {
      return AnyView(memory.emplace_back(info.bytes(), side).data(), info);
    };
    inputs.clear();
    outputs.clear();
    for (const AnyTensor& input : problem.inputs) {
      const AnyView placed = place(input.info());
      detail::copy_view(input, placed);
      inputs.emplace_back(placed);
    }
    for (const TensorInfo& info : infos) outputs.push_back(place(info));
  };

  place_tensors(GuardedMemory::Side::after);
  op(inputs, outputs);
  const Tensors results(outputs.begin(), outputs.end());
  if constexpr (std::same_as<Backend, Cpu>) {
    place_tensors(GuardedMemory::Side::before);
    CHECK(count_allocations([&] { op(inputs, outputs); }) == 0);
    for (std::size_t index = 0; index < results.size(); ++index)
      CHECK(difference(outputs[index], results[index]).empty());
  }
  return results;
}

#if WEFT_TEST_OPENCL
/// A device tensor between two margins. All of it starts out as 0xff bytes, which are NaN as floats.
class FencedTensor {
 public:
  FencedTensor(const TensorInfo& info, bool aligned) : first_(margin + (aligned ? 0 : size_of(info.type))) {
    const std::vector<std::uint8_t> poison(first_ + info.bytes() + margin, 0xff);
    whole_ = detail::upload_values(gpu(), poison).as<std::uint8_t>();
    tensor = whole_.alias(info, first_);
  }

  bool margins_are_intact() const {
    const Tensor<std::uint8_t> bytes = gpu().download(whole_);
    const auto poisoned = [](std::uint8_t byte) { return byte == 0xff; };
    return std::all_of(bytes.begin(), bytes.begin() + first_, poisoned) &&
           std::all_of(bytes.end() - margin, bytes.end(), poisoned);
  }

  AnyDeviceTensor tensor;

 private:
  static constexpr std::size_t margin = 64;

  std::size_t first_;
  DeviceTensor<std::uint8_t> whole_;
};

Tensors run_on_device(detail::Operator<OpenCL>& op, const Problem& problem, bool aligned) {
  std::vector<AnyDeviceTensor> inputs;
  for (const AnyTensor& input : problem.inputs) {
    gpu().upload(input, inputs.emplace_back(FencedTensor(input.info(), aligned).tensor));
  }
  std::vector<FencedTensor> fenced;
  std::vector<AnyDeviceTensor> outputs;
  for (const TensorInfo& info : output_infos(op, problem))
    outputs.push_back(fenced.emplace_back(info, aligned).tensor);
  op(inputs, outputs);
  Tensors results;
  for (const FencedTensor& output : fenced) {
    results.push_back(gpu().download(output.tensor));
    CHECK(output.margins_are_intact());
  }
  return results;
}
#endif

/// Compares outputs with what is wanted, within a given tolerance or else one that suits each.
struct Judge {
  const Tensors& wanted;
  std::optional<Tolerance> tolerance;
  Tolerance (*suitable)(const TensorInfo&);

  void operator()(const Tensors& found) const {
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      const std::string mismatch =
          difference(found.at(index), wanted[index], tolerance.value_or(suitable(wanted[index].info())));
      INFO("output " << index << ": " << mismatch);
      CHECK(mismatch.empty());
    }
  }
};

/// The output's type and the kernel variant that a backend would run.
template <class Backend>
std::string variant_of(detail::Operator<Backend> op, const Problem& problem) {
  const std::vector<TensorInfo> inputs = infos_of(problem.inputs);
  const std::vector<TensorInfo> outputs = output_infos(op, problem);
  op.prepare(inputs, outputs);
  return detail::text(inputs.empty() ? DataType::none : inputs[0].type, outputs[0].type, op.variant());
}

#if WEFT_TEST_OPENCL
/// Oclgrind interprets each product, and records each access to memory.
bool is_too_slow_to_simulate(const Subject& subject, const Problem& problem) {
  constexpr detail::Index most_macs = 20'000;
  if (!gpu().device().name.starts_with("Oclgrind")) return false;
  const std::vector<TensorInfo> outputs =
      output_infos(make(Reference(), subject.operation, problem, subject.reference), problem);
  return detail::Validator(subject.operation)
             .macs({infos_of(problem.inputs), infos_of(problem.weights)}, outputs) > most_macs;
}
#endif

/// A brief run takes, from each test, the first few small problems of each operator, type and kernel variant.
bool is_left_out(const Subject& subject, const Problem& problem) {
  constexpr int few = 2;
  constexpr std::size_t most_elements = 20'000;
  static std::map<std::string, int> counts;
  if (!briefly()) return false;
  const auto is_large = [](const AnyTensor& tensor) { return tensor.size() > most_elements; };
  if (std::any_of(problem.inputs.begin(), problem.inputs.end(), is_large) ||
      std::any_of(problem.weights.begin(), problem.weights.end(), is_large))
    return true;
#if WEFT_TEST_OPENCL
  if (is_too_slow_to_simulate(subject, problem)) return true;
#endif
  std::string key =
      detail::text(Catch::getResultCapture().getCurrentTestName(), subject.operation.name(),
                   variant_of(make(cpus()[0], subject.operation, problem, subject.cpu), problem));
#if WEFT_TEST_OPENCL
  if (subject.opencl != nullptr)
    key += variant_of(make(gpu(), subject.operation, problem, subject.opencl), problem);
#endif
  return ++counts[key] > few;
}

void check_fast_backends(const Subject& subject, const Problem& problem, const Judge& judge) {
  for (const Cpu& cpu : cpus()) {
    INFO("on Cpu, " << to_string(cpu.isa()) << ", " << cpu.threads() << " threads");
    judge(run_on_host(make(cpu, subject.operation, problem, subject.cpu), problem));
  }
#if WEFT_TEST_OPENCL
  if (subject.opencl == nullptr) return;
  auto op = make(gpu(), subject.operation, problem, subject.opencl);
  for (const bool aligned : {true, false}) {
    INFO("on OpenCL, " << (aligned ? "aligned" : "one element off alignment"));
    judge(run_on_device(op, problem, aligned));
  }
#endif
}

/// Gives neighbouring tasks to different threads, with nothing to order them. In weft's own pool the caller
/// would finish a small job alone, and ThreadSanitizer would see no race.
class UnorderedPool final : public ThreadPool {
 public:
  int size() const override { return workers; }

  void run(std::size_t count, Task task) override {
    const auto work = [&](int worker) {
      for (std::size_t index = worker; index < count; index += workers) task(index, worker);
    };
    std::thread second(work, 1);
    std::thread third(work, 2);
    work(0);
    second.join();
    third.join();
  }

 private:
  static constexpr int workers = 3;
};

}  // namespace

const std::vector<Cpu>& cpus() {
  static const std::vector<Cpu> all = [] {
    std::vector<Cpu> contexts;
    const auto unordered = detail::shares_all_work ? std::make_shared<UnorderedPool>() : nullptr;
    for (const Isa isa : available_isas())
      contexts.emplace_back(CpuOptions{.max_isa = isa, .pool = unordered, .allocator = guarded_allocator()});
    // Kernels use all of a pool that they are given, however few cores there are.
    const auto three = std::make_shared<detail::ForkJoinPool>(3, CpuOptions{}.spin_time);
    contexts.emplace_back(CpuOptions{.pool = three, .allocator = guarded_allocator()});
    return contexts;
  }();
  return all;
}

#if WEFT_TEST_OPENCL
OpenCL& gpu() {
  // Never destroyed, since Oclgrind frees its own state before static objects go.
  static OpenCL& device = *new OpenCL;
  return device;
}
#endif

Tensors run_reference(const Subject& subject, const Problem& problem) {
  return run_on_host(make(Reference(), subject.operation, problem, subject.reference), problem);
}

void check_expected(const Subject& subject, Problem problem, const Tensors& expected,
                    std::optional<Tolerance> tolerance) {
  INFO(problem.name);
  for (std::size_t index = problem.outputs.size(); index < expected.size(); ++index)
    problem.outputs.push_back(expected[index].info());
  Vectors::mark_as_run(problem.name);
  if (is_left_out(subject, problem)) return;
  const Judge judge{expected, tolerance, usual_tolerance};
  {
    INFO("on Reference");
    judge(run_reference(subject, problem));
  }
  check_fast_backends(subject, problem, judge);
}

void check_against_reference(const Subject& subject, const Problem& problem,
                             std::optional<Tolerance> tolerance) {
  INFO(problem.name);
  if (is_left_out(subject, problem)) return;
  check_fast_backends(subject, problem, {run_reference(subject, problem), tolerance, same_bytes_if_integer});
}

}  // namespace weft::test

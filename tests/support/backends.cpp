#include "support/backends.hpp"

#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/guarded.hpp"

#if WEFT_TEST_OPENCL
#include "weft/opencl/context.hpp"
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

template <class Backend>
std::vector<TensorInfo> output_infos(const detail::Operator<Backend>& op, const Problem& problem) {
  std::vector<TensorInfo> inputs;
  for (const AnyTensor& input : problem.inputs) inputs.push_back(input.info());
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
Tensors run_on_device(detail::Operator<OpenCL> op, const Problem& problem) {
  std::vector<detail::InputOf<OpenCL>> inputs;
  std::vector<detail::OutputOf<OpenCL>> outputs;
  for (const AnyTensor& input : problem.inputs) inputs.push_back(gpu().upload(input));
  for (const TensorInfo& info : output_infos(op, problem)) {
    const GuardedMemory not_a_number(info.bytes(), GuardedMemory::Side::after);
    outputs.push_back(gpu().upload(AnyConstView(not_a_number.data(), info)));
  }
  op(inputs, outputs);
  Tensors results;
  for (const auto& output : outputs) results.push_back(gpu().download(output));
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

void check_fast_backends(const Subject& subject, const Problem& problem, const Judge& judge) {
  for (const Cpu& cpu : cpus()) {
    INFO("on Cpu, " << to_string(cpu.isa()) << ", " << cpu.threads() << " threads");
    judge(run_on_host(make(cpu, subject.operation, problem, subject.cpu), problem));
  }
#if WEFT_TEST_OPENCL
  INFO("on OpenCL");
  judge(run_on_device(make(gpu(), subject.operation, problem, subject.opencl), problem));
#endif
}

}  // namespace

const std::vector<Cpu>& cpus() {
  static const std::vector<Cpu> all = [] {
    std::vector<Cpu> contexts;
    for (const Isa isa : available_isas())
      contexts.emplace_back(CpuOptions{.max_isa = isa, .allocator = guarded_allocator()});
    contexts.emplace_back(CpuOptions{.threads = 3, .allocator = guarded_allocator()});
    return contexts;
  }();
  return all;
}

#if WEFT_TEST_OPENCL
OpenCL& gpu() {
  static OpenCL device;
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
  check_fast_backends(subject, problem, {run_reference(subject, problem), tolerance, same_bytes_if_integer});
}

}  // namespace weft::test

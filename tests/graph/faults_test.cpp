// What a library owes the process that it lives in: no leak, and no harm after a failure.

#include <atomic>
#include <new>

#include "graph/random_graph.hpp"
#include "io/shared_models.hpp"
#include "support/allocations.hpp"
#include "support/backends.hpp"
#include "support/effort.hpp"
#include "weft/detail/opencl/runtime/library.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/graph/backends/opencl.hpp"
#include "weft/opencl/context.hpp"
#include "weft/tflite.hpp"

namespace {

/// The launches that succeed before one fails. None fails while it is negative.
std::atomic<int> launches_before_failure = -1;

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): this stands in front of the driver's function
extern "C" cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                                         const size_t* offset, const size_t* global, const size_t* local,
                                         cl_uint waits, const cl_event* wait_list, cl_event* event) {
  static const auto driver = reinterpret_cast<decltype(&clEnqueueNDRangeKernel)>(
      weft::detail::OpenCLLibrary::find("clEnqueueNDRangeKernel"));
  if (launches_before_failure >= 0 && launches_before_failure-- == 0) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return driver(queue, kernel, axes, offset, global, local, waits, wait_list, event);
}

namespace weft::test::faults_test {
namespace {

Execution with_seeded_inputs(const Network& network) {
  Random random(1);
  Execution execution(network);
  for (std::size_t index = 0; const Port& port : network.inputs())
    detail::copy_view(random.tensor(port.info), execution.input(index++));
  return execution;
}

Floats run(Execution& execution, const std::vector<AnyTensor>& inputs) {
  for (std::size_t index = 0; index < inputs.size(); ++index) execution.bind_input(index, inputs[index]);
  execution.run();
  return floats(execution.output(0));
}

std::vector<AnyTensor> seeded_inputs(const Network& network) {
  Random random(1);
  std::vector<AnyTensor> inputs;
  for (const Port& port : network.inputs()) inputs.push_back(random.tensor(port.info));
  return inputs;
}

/// Fails the allocations of `work` in turn, or a spread of them, and calls `check` after each failure.
void fail_each_allocation(const std::function<void()>& work, const std::function<void()>& check) {
  const std::size_t count = count_allocations(work);
  int failures = 0;
  for (std::size_t granted = 0; granted < count; granted += 1 + count / effort(1000)) {
    try {
      with_failing_allocation(granted, work);
    } catch (const std::bad_alloc&) {
      ++failures;
    } catch (const ResourceError&) {
      ++failures;
    }
    check();
  }
  CHECK(failures > 0);
}

TEST_CASE("a failed allocation, anywhere from a graph to its result, leaks nothing") {
  const Graph graph = RandomGraph::make(GENERATE(0, 1, 2));
  const BackendPointer cpu = backend(Cpu({.threads = 2}));
  const auto work = [&] { run_seeded(compile(graph, {cpu})); };
  work();
  std::ptrdiff_t leaked = 0;
  const std::ptrdiff_t before = live_allocations();
  fail_each_allocation(work, [&] { leaked = std::max(leaked, live_allocations() - before); });
  CHECK(leaked == 0);
}

TEST_CASE("an execution works after any allocation of its first run has failed") {
  const Network network = compile(RandomGraph::make(GENERATE(3, 4)), {cpu_backend()});
  const std::vector<AnyTensor> inputs = seeded_inputs(network);
  std::optional<Execution> execution(network);
  const Floats expected = run(*execution, inputs);
  fail_each_allocation([&] { run(execution.emplace(network), inputs); },
                       [&] { CHECK((!execution || run(*execution, inputs) == expected)); });
}

TEST_CASE("an execution works after any launch of a run has failed") {
  const Network network = compile(RandomGraph::make(3, 4), {backend(gpu())});
  const std::vector<AnyTensor> inputs = seeded_inputs(network);
  Execution execution(network);
  const Floats expected = run(execution, inputs);
  constexpr int plenty = 1000;
  launches_before_failure = plenty;
  run(execution, inputs);
  const int launches = plenty - launches_before_failure;
  CHECK(launches > 1);
  for (int launch = 0; launch < launches; ++launch) {
    launches_before_failure = launch;
    CHECK_THROWS_WITH(run(execution, inputs), mentions("device is out of memory"));
    CHECK(run(execution, inputs) == expected);
  }
}

TEST_CASE("memory is flat over many runs, and over many loads") {
  if (!have_shared()) return;
  const auto load = [] {
    return compile(load_tflite(model_file("mnist_lstm_int8")), {backend(Cpu({.threads = 2}))});
  };
  Execution execution = with_seeded_inputs(load());
  execution.run();
  const std::ptrdiff_t before = live_allocations();
  for (int turn = effort(100'000); turn > 0; --turn) execution.run();
  for (int turn = effort(1000); turn > 0; --turn) with_seeded_inputs(load()).run();
  const std::ptrdiff_t after = live_allocations();
  CHECK(after == before);
}

}  // namespace
}  // namespace weft::test::faults_test

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cstdint>
#include <limits>
#include <memory>
#include <stdexcept>

#include "support/catch.hpp"
#include "weft/cpu/convert_fp16_to_fp32.hpp"
#include "weft/cpu/convert_fp32_to_fp16.hpp"
#include "weft/cpu/custom_map.hpp"
#include "weft/cpu/mul.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu_context.hpp"

namespace weft::test::denormals_test {
namespace {

constexpr float denormal = std::numeric_limits<float>::min() / 4;

bool this_thread_keeps_denormals() {
  const volatile float value = denormal;
  return std::bit_cast<std::uint32_t>(value * 2) != 0;
}

/// Runs each task in the default mode, as another thread would, and notes whether the tasks leave it so.
struct DefaultModePool final : ThreadPool {
  int size() const override { return 2; }

  void run(std::size_t count, Task task) override {
    std::fenv_t callers;
    std::fegetenv(&callers);
    std::fesetenv(FE_DFL_ENV);
    while (count > 0) task(--count, 1);
    restored = this_thread_keeps_denormals();
    std::fesetenv(&callers);
  }

  bool restored = false;
};

TEST_CASE("denormals are flushed only on request, on every thread, and only during a run") {
  const bool flush = GENERATE(false, true);
  const auto pool = std::make_shared<DefaultModePool>();
  Tensor<float> x({300'000});
  Tensor<float> y(x.shape());
  std::fill(x.begin(), x.end(), denormal);
  const auto two = Tensor<float>::from({1}, {2});
  const float expected = flush ? 0 : 2 * denormal;

  Graph graph;
  graph.output("y", graph.add(MulParams{}, graph.input<float>("x", x.shape()), graph.constant(two)));
  Registry<Cpu> registry;
  registry.add<MulParams, float>();
  for (const Cpu& cpu : {Cpu({.flush_denormals = flush}), Cpu({.pool = pool, .flush_denormals = flush})}) {
    Mul<float>{cpu}(x, two, y);
    CHECK(std::count(y.begin(), y.end(), expected) == std::ssize(y));
    Execution execution(compile(graph, {backend(cpu, registry)}));
    execution.bind_input(0, x);
    execution.run();
    CHECK(execution.output<float>(0).data()[0] == expected);
    CHECK(this_thread_keeps_denormals());
  }
  CHECK(pool->restored);
}

TEST_CASE("the mode comes back after an exception") {
  const CustomUnaryParams failing{
      .cpu = []<class Batch>(Batch /*x*/) -> Batch { throw std::runtime_error("no"); }};
  Tensor<float> x({4});
  CHECK_THROWS_WITH(CustomUnary<float>(Cpu({.flush_denormals = true}), failing)(x, x), "no");
  CHECK(this_thread_keeps_denormals());
}

TEST_CASE("the smallest halves are normal floats, and are not flushed") {
  Tensor<half> halves({33});
  Tensor<float> floats(halves.shape());
  for (const Isa isa : available_isas()) {
    const Cpu cpu({.max_isa = isa, .flush_denormals = true});
    std::fill(floats.begin(), floats.end(), 0x1p-24F);
    ConvertFp32ToFp16<>{cpu}(floats, halves);
    ConvertFp16ToFp32<>{cpu}(halves, floats);
    CHECK(std::count(floats.begin(), floats.end(), 0x1p-24F) == std::ssize(floats));
  }
}

}  // namespace
}  // namespace weft::test::denormals_test

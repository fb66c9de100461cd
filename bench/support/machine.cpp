#include "support/machine.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "weft/detail/cpu/targets/products.hpp"
#include "weft/detail/opencl/runtime/launch.hpp"

#define WEFT_KERNELS "support/peak.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::bench {
namespace {

using detail::Index;

constexpr detail::KernelSource peak_source{"peak", R"(
kernel void multiply_add(OUTPUT(sums), float factor) {
  BIND_OUTPUT(float, sums);
  float16 a = get_global_id(0) + (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  float16 b = a * 2, c = a * 3, d = a * 5;
#pragma unroll 8
  for (int step = 0; step < STEPS; ++step) {
    a = fma(a, factor, factor);
    b = fma(b, factor, factor);
    c = fma(c, factor, factor);
    d = fma(d, factor, factor);
  }
  const float16 all = a + b + c + d;
  const float4 four = all.lo.lo + all.lo.hi + all.hi.lo + all.hi.hi;
  sums[get_global_id(0)] = four.x + four.y + four.z + four.w;
})"};

}  // namespace

double calls_per_second(FunctionRef<void()> work, FunctionRef<void()> finish) {
  constexpr double least_seconds = 0.01;
  constexpr int timings = 5;
  const auto seconds = [&](Index calls) {
    const auto start = std::chrono::steady_clock::now();
    for (Index call = 0; call < calls; ++call) work();
    finish();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  seconds(1);
  Index calls = 1;
  while (seconds(calls) < least_seconds) calls *= 2;
  double best = 0;
  for (int timing = 0; timing < timings; ++timing)
    best = std::max(best, static_cast<double>(calls) / seconds(calls));
  return best;
}

const Cpu& cpu() {
  const char* threads = std::getenv("WEFT_BENCH_THREADS");
  static const Cpu context({.threads = threads != nullptr ? std::atoi(threads) : 1});
  return context;
}

const OpenCL* gpu() {
  static const std::optional<OpenCL> context = OpenCL::try_create();
  return context ? &*context : nullptr;
}

std::string describe(const Cpu& cpu) { return detail::text(cpu.isa(), " x", cpu.threads()); }
std::string describe(const OpenCL& gpu) { return gpu.device().name; }

double copy_bandwidth(const Cpu& cpu, std::size_t bytes) {
  constexpr Index grain = 64 * 1024;
  const Tensor<std::uint8_t> source({detail::divide_up(bytes, 2)});
  Tensor<std::uint8_t> target(source.shape());
  return static_cast<double>(bytes) * calls_per_second([&] {
           detail::parallel_for(cpu, source.shape().size(), grain,
                                [&](Index first, Index last, int /*worker*/) {
                                  std::memcpy(target.data() + first, source.data() + first, last - first);
                                });
           benchmark::ClobberMemory();
         });
}

double copy_bandwidth(const OpenCL& gpu, std::size_t bytes) {
  const auto source = gpu.upload(Tensor<std::uint8_t>({detail::divide_up(bytes, 2)}));
  const auto target = gpu.allocate<std::uint8_t>(source.shape());
  return static_cast<double>(bytes) *
         calls_per_second([&] { gpu.copy(source, target); }, [&] { gpu.wait(); });
}

double arithmetic_peak(const Cpu& cpu, DataType type) {
  constexpr int steps = 10'000;
  const Tensor<float> zeros({1024});
  const detail::Features features = features_of(cpu);
  const auto loop = WEFT_FOR_TARGET(features, best_peak_loop)(features, type);
  return loop(zeros.data(), steps) * cpu.threads() * calls_per_second([&] {
           detail::parallel_for(cpu, cpu.threads(), 1, [&](Index /*first*/, Index /*last*/, int /*worker*/) {
             loop(zeros.data(), steps);
           });
         });
}

double arithmetic_peak(const OpenCL& gpu, DataType /*type*/) {
  constexpr Index steps = 1024;
  constexpr Index chains = 64;
  constexpr Index items_per_unit = 4096;
  const Index items = items_per_unit * gpu.device().compute_units;
  const auto sums = gpu.allocate<float>({items});
  detail::Launch launch(gpu);
  launch.select(peak_source, "multiply_add", {{"STEPS", steps}});
  launch.cover({items});
  return static_cast<double>(2 * chains * steps * items) *
         calls_per_second([&] { launch(sums, 0.5F); }, [&] { gpu.wait(); });
}

}  // namespace weft::bench

// Times fp32 matrix products on weft and on CLBlast, which take turns, and prints a Markdown table. weft runs
// each as BatchMatMul, which like CLBlast has nothing packed beforehand, and as FullyConnected.

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <random>
#include <vector>

#include "networks/mobilenet_v2.hpp"
#include "peers/retyped.hpp"
#include "weft/opencl.hpp"

// weft's header has chosen the version of OpenCL by now.
#include <clblast_c.h>

namespace {

using namespace weft;
using Sides = std::array<std::function<void()>, 3>;

/// For each side, the median over rounds of calls that are enqueued back to back and then waited for.
std::vector<double> milliseconds_of(const OpenCL& gpu, const Sides& sides) {
  constexpr int calls = 20;
  constexpr int rounds = 9;
  std::vector<std::vector<double>> times(sides.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t side = 0; side < sides.size(); ++side) {
      times[side].push_back(gpu.time([&] {
        for (int call = 0; call < calls; ++call) sides[side]();
      }));
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& side : times) {
    std::sort(side.begin(), side.end());
    medians.push_back(side[rounds / 2] / calls);
  }
  return medians;
}

/// [M, K] by [K, N].
void compare(const OpenCL& gpu, std::size_t m, std::size_t n, std::size_t k) {
  constexpr double allowed_error = 1e-4;
  std::mt19937 random(1);
  const Tensor<float> weights = networks::seeded_tensor({k, n}, 1, random);
  const auto left = gpu.upload(networks::seeded_tensor({m, k}, 1, random));
  const auto right = gpu.upload(weights);
  const auto unpacked = gpu.allocate<float>({m, n});
  const auto packed = gpu.allocate<float>({m, n});
  const auto theirs = gpu.upload(Tensor<float>({m, n}));
  BatchMatMul<float, OpenCL> product(gpu);
  FullyConnected<float, OpenCL> layer(gpu, {.transposed_weights = true}, weights);
  const auto clblast = [&] {
    cl_command_queue queue = gpu.queue()();
    detail::check_status(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, m, n, k,
                                      1, left.buffer()(), 0, k, right.buffer()(), 0, n, 0, theirs.buffer()(),
                                      0, n, &queue, nullptr),
                         "run CLBlast");
  };
  const std::vector<double> times =
      milliseconds_of(gpu, {[&] { product(left, right, unpacked); }, [&] { layer(left, packed); }, clblast});
  for (const auto& ours : {unpacked, packed}) {
    detail::require(bench::error_of(gpu.download(ours), gpu.download(theirs)) <= allowed_error,
                    "the products differ");
  }
  std::printf("| %zu x %zu x %zu |", m, n, k);
  for (const double time : times) std::printf(" %.1f |", 2e-9 * static_cast<double>(m * n * k) / time);
  std::puts("");
}

}  // namespace

int main() try {
  constexpr std::array<std::array<std::size_t, 3>, 5> shapes{
      {{4096, 4096, 4096}, {1024, 1024, 1024}, {3136, 64, 576}, {196, 256, 2304}, {49, 1280, 320}}};
  const OpenCL gpu;
  std::printf("%s\n\n| M x N x K, TFLOP/s | BatchMatMul | FullyConnected | CLBlast |\n|---|---|---|---|\n",
              gpu.device().name.c_str());
  for (const auto& [m, n, k] : shapes) compare(gpu, m, n, k);
} catch (const std::exception& error) {
  std::fprintf(stderr, "compare_clblast: %s\n", error.what());
  return 1;
}

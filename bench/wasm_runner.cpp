// Prints the median milliseconds of MobileNetV2 in float, with seeded weights, on one thread. `bench/run
// wasm` builds it for WebAssembly with and without SIMD.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

#include "networks/mobilenet_v2.hpp"
#include "weft/cpu/add.hpp"
#include "weft/cpu/conv2d.hpp"
#include "weft/cpu/depthwise_conv2d.hpp"
#include "weft/cpu/fully_connected.hpp"
#include "weft/cpu/fused.hpp"
#include "weft/cpu/mean.hpp"
#include "weft/cpu/softmax.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu_context.hpp"

int main() {
  using namespace weft;
  Registry<Cpu> registry;
  registry.add<Conv2dParams, float>().add<DepthwiseConv2dParams, float>().add<FullyConnectedParams, float>();
  registry.add<AddParams, float>().add<MeanParams, float>().add<SoftmaxParams, float>().add_fusions<float>();
  Execution execution(
      compile(networks::mobilenet_v2(networks::seeded_weights()), {backend(Cpu(), registry)}));
  std::mt19937 random;
  const Tensor<float> image = networks::seeded_tensor(execution.input(0).shape(), 1, random);
  execution.bind_input(0, image);

  // The first runs, during which the engine optimises the code, fall outside the median.
  std::array<double, 21> milliseconds{};
  for (double& time : milliseconds) {
    const auto start = std::chrono::steady_clock::now();
    execution.run();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  std::printf("%s: %.1f ms\n", to_string(Cpu().isa()).data(), milliseconds[milliseconds.size() / 2]);
}

#include "weft/opencl/context.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <thread>
#include <vector>

#include "support/catch.hpp"
#include "weft/detail/opencl/runtime/launch.hpp"
#include "weft/detail/operator/quantized_arithmetic.hpp"

namespace weft::test::context_test {
namespace {

using namespace detail;

constexpr KernelSource probes{"probes", R"(
kernel void add(INPUT(x), OUTPUT(y), int count, float amount) {
  BIND_INPUT(f32, x);
  BIND_OUTPUT(f16, y);
  const int index = 4 * get_global_id(0);
  if (index < count) STORE4(f16, y, index, LOAD4(f32, x, index) + amount);
}

kernel void round_all(INPUT(x), OUTPUT(y), int count, Rounding rounding) {
  BIND_INPUT(f32, x);
  BIND_OUTPUT(i8, y);
  const int index = get_global_id(0);
  if (index < count) STORE(i8, y, index, round_steps(rounding, x[index]));
}

kernel void divide_all(INPUT(x), OUTPUT(y), int count, Divisor divisor, FAULT) {
  BIND_INPUT(i32, x);
  BIND_OUTPUT(i32, y);
  const int index = get_global_id(0);
  if (index >= count) return;
  if (x[index] < 0) REPORT_FAULT(x[index], 0);
  else y[index] = divide(x[index], divisor);
}
)"};

const OpenCL& shared_gpu() {
  static const OpenCL gpu;
  return gpu;
}

template <class T>
std::vector<T> values(const Tensor<T>& tensor) {
  return {tensor.begin(), tensor.end()};
}

Tensor<float> ramp(const Shape& shape) {
  Tensor<float> tensor(shape);
  std::iota(tensor.begin(), tensor.end(), 0.0F);
  return tensor;
}

/// Whether `ramp + amount` comes back from a copy of the launch.
bool adds(Launch launch, float amount) {
  constexpr int count = 4 * 757;
  const OpenCL& gpu = launch.gpu();
  const auto y = gpu.allocate<half>({count});
  launch.select(probes, "add");
  launch.cover({count / 4}, {8});
  launch(gpu.upload(ramp({count})), y, count, amount);
  const Tensor<half> sums = gpu.download(y);
  float expected = amount;
  return std::all_of(sums.begin(), sums.end(), [&](half sum) { return sum == half(expected++); });
}

}  // namespace

TEST_CASE("tensors go to the device and back") {
  const OpenCL& gpu = shared_gpu();
  const Tensor<float> x = ramp({3, 4});
  CHECK(values(gpu.download(gpu.upload(x))) == values(x));
  CHECK(gpu.download(gpu.upload(Tensor<float>({0, 4}))).shape() == Shape{0, 4});

  const auto columns = TensorView<const float>(x.data(), {3, 2}).with_strides({4, 1});
  const DeviceTensor<float> dense = gpu.upload(columns);
  CHECK(values(gpu.download(dense)) == std::vector<float>{0, 1, 4, 5, 8, 9});
  Tensor<float> padded({3, 3});
  gpu.download(dense, TensorView<float>(padded.data(), {3, 2}).with_strides({3, 1}));
  CHECK(values(padded) == std::vector<float>{0, 1, 0, 4, 5, 0, 8, 9, 0});
}

TEST_CASE("a wrapped buffer is used in place, at any whole element") {
  const OpenCL& gpu = shared_gpu();
  const cl::Buffer buffer = gpu.upload(ramp({8})).buffer();
  const auto middle = gpu.wrap<float>(buffer, {2}, 12);
  CHECK(values(gpu.download(middle)) == std::vector<float>{3, 4});
  gpu.copy(middle, gpu.wrap<float>(buffer(), {2}));
  CHECK(values(gpu.download(gpu.wrap<float>(buffer, {3}))) == std::vector<float>{3, 4, 2});

  CHECK_THROWS_AS(gpu.wrap<float>(buffer, {2}, 2), InvalidArgument);
  CHECK_THROWS_AS(gpu.wrap<float>(buffer, {8}, 4), InvalidArgument);
  CHECK_THROWS_AS(gpu.wrap<float>(cl::Buffer(), {1}), InvalidArgument);
  CHECK_THROWS_AS(OpenCL().wrap<float>(buffer, {2}), InvalidArgument);
  CHECK_THROWS_AS(gpu.upload(ramp({3}), middle), InvalidArgument);
  CHECK_THROWS_AS(gpu.allocate_buffer(SIZE_MAX), ResourceError);
}

TEST_CASE("a device is chosen by part of its name") {
  const std::string name = OpenCL::devices().at(0).name;
  CHECK(OpenCL({.device = name.substr(1)}).device().name == name);
  CHECK_FALSE(OpenCL::try_create({.device = "no such device"}));
  CHECK_THROWS_AS(OpenCL({.device = "no such device"}), Unsupported);
}

TEST_CASE("threads share a context, and its programs are built once") {
  const Launch launch{OpenCL()};
  std::array<bool, 3> right{};
  std::vector<std::thread> threads;
  for (float amount = 0; bool& result : right) {
    threads.emplace_back([&launch, &result, amount] { result = adds(launch, amount); });
    ++amount;
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(right == std::array{true, true, true});
  CHECK(launch.gpu().programs_built() == 1);
}

TEST_CASE("a user's queue may be out of order, and profiled") {
  const OpenCL& owner = shared_gpu();
  const cl::CommandQueue queue(owner.context(), owner.device().handle,
                               CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
  const OpenCL gpu(queue());
  CHECK(gpu.time([&] { CHECK(adds(Launch(gpu), 2)); }) > 0);
  CHECK(gpu.time([] {}) == 0);
}

TEST_CASE("the prelude rounds as the host does") {
  const OpenCL& gpu = shared_gpu();
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const std::vector<float> steps{0.5F, 1.5F,     -2.5F,     0.49999997F,  300,
                                 -300, infinity, -infinity, std::nanf("")};
  const Rounding rounding({DataType::int8, {}, {.scale = 1, .zero_point = -3}}, {.min = -20});
  const auto y = gpu.allocate<std::int8_t>({steps.size()});
  Launch launch(gpu);
  launch.select(probes, "round_all");
  launch.cover({std::ssize(steps)});
  launch(upload_values(gpu, steps), y, static_cast<int>(steps.size()), rounding);
  const auto rounded = gpu.download(y);
  for (std::size_t index = 0; index < steps.size(); ++index) CHECK(rounded(index) == rounding(steps[index]));
}

TEST_CASE("kernels divide exactly, and report bad data at the next wait") {
  const OpenCL& gpu = shared_gpu();
  const std::vector<int> dividends{0, 1, 6, 7, 48, 49, 65535, INT32_MAX - 1, INT32_MAX};
  const auto y = gpu.allocate<int>({dividends.size()});
  const DeviceFault fault(gpu, {"found ", ", expected at least "});
  Launch launch(gpu);
  launch.select(probes, "divide_all");
  launch.cover({std::ssize(dividends)});
  for (const int divisor : {1, 2, 7, 641, 65536, INT32_MAX}) {
    launch(upload_values(gpu, dividends), y, static_cast<int>(dividends.size()), Divisor(divisor), fault);
    const auto quotients = gpu.download(y);
    for (std::size_t index = 0; index < dividends.size(); ++index)
      CHECK(quotients(index) == dividends[index] / divisor);
  }
  launch(upload_values(gpu, std::vector{-4}), y, 1, Divisor(1), fault);
  CHECK_THROWS_WITH(gpu.wait(), "found -4, expected at least 0");
  CHECK_NOTHROW(gpu.wait());
}

TEST_CASE("a program that does not build raises its log, and leaves the launch usable") {
  Launch launch(shared_gpu());
  try {
    launch.select({"broken", "kernel void broken() { no_such_name = 1; }"}, "broken");
    FAIL("the program was built");
  } catch (const DeviceError& error) {
    CHECK(std::string(error.what()).find("no_such_name") != std::string::npos);
  }
  const bool works = adds(std::move(launch), 1);
  CHECK(works);
}

}  // namespace weft::test::context_test

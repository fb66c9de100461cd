#pragma once

// What the graph's tests share. The backends here are written as a user would, on the public interface alone.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random.hpp"
#include "weft/cpu/context.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/graph/backends/reference.hpp"

namespace weft::test {

using Names = std::vector<std::string>;
using Floats = std::vector<float>;
using BackendPointer = std::shared_ptr<const Backend>;

inline BackendPointer reference_backend() { return backend(Reference{}); }
inline BackendPointer cpu_backend() { return backend(Cpu()); }

inline Floats floats(const AnyConstView& view) { return detail::real_values(view); }

/// What a run does, such as {"Conv2d", "Copy"}, without the steps that need no work.
inline Names steps_of(const Network& network) {
  Names names;
  for (const LayerProfile& row : network.layers()) {
    if (row.variant != "no copy" && row.variant != "in its neighbour") names.push_back(row.op);
  }
  return names;
}

/// The outputs for seeded inputs.
inline std::vector<AnyTensor> run_seeded(const Network& network) {
  Random random(1);
  Execution execution(network);
  std::vector<AnyTensor> inputs;
  for (const Port& port : network.inputs())
    execution.bind_input(port.name, inputs.emplace_back(random.tensor(port.info)));
  execution.run();
  std::vector<AnyTensor> outputs;
  for (const Port& port : network.outputs()) outputs.emplace_back(execution.output(port.name));
  return outputs;
}

/// Floats agree within a fraction of the largest magnitude, and integers exactly.
inline void check_agreement(const std::vector<AnyTensor>& ours, const std::vector<AnyTensor>& wanted,
                            double fraction = 1e-4) {
  for (std::size_t index = 0; const AnyTensor& theirs : wanted) {
    double largest = 0;
    for (const float value : floats(theirs)) largest = std::max<double>(largest, std::abs(value));
    INFO("output " << index);
    const Tolerance tolerance{.absolute = detail::is_float(theirs.type()) ? fraction * largest : 0};
    const std::string fault = difference(ours[index++], theirs, tolerance);
    INFO(fault);
    CHECK(fault.empty());
  }
}

inline void check_agreement(const Network& got, const Network& wanted, double fraction = 1e-4) {
  check_agreement(run_seeded(got), run_seeded(wanted), fraction);
}

/// Counts the bytes that it holds.
class CountingAllocator final : public Allocator {
 public:
  void* allocate(std::size_t bytes, std::size_t alignment) override {
    if (held + bytes > ration) return nullptr;
    held += bytes;
    return heap_.allocate(bytes, alignment);
  }
  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept override {
    held -= bytes;
    heap_.deallocate(memory, bytes, alignment);
  }

  std::size_t held = 0;
  /// It refuses to hold more.
  std::size_t ration = SIZE_MAX;

 private:
  detail::HeapAllocator heap_;
};

/// A device whose memory happens to be the host's, so that host kernels can stand in for its own.
class PretendDevice final : public Device {
 public:
  std::shared_ptr<void> allocate(std::size_t bytes) const override {
    const auto memory = std::make_shared<std::vector<std::byte>>(bytes, std::byte{0xff});
    return {memory, memory->data()};
  }
  void upload(const void* from, const TensorHandle& to) const override {
    ++uploads;
    std::memcpy(to.host_data(), from, to.info.bytes());
  }
  void download(const TensorHandle& from, void* to) const override {
    ++downloads;
    std::memcpy(to, from.host_data(), from.info.bytes());
  }
  void copy(const TensorHandle& from, const TensorHandle& to) const override {
    std::memcpy(to.host_data(), from.host_data(), from.info.bytes());
  }
  void finish() const override {}

  mutable std::atomic<int> uploads = 0;
  mutable std::atomic<int> downloads = 0;
};

/// Another backend, less the layers that it is told to refuse, and on another device if it is given one.
class Choosy final : public Backend {
 public:
  using Refuses = std::function<bool(const LayerSignature&)>;

  Choosy(BackendPointer inner, Refuses refuses, std::shared_ptr<const Device> device = nullptr)
      : inner_(std::move(inner)),
        refuses_(std::move(refuses)),
        device_(device ? std::move(device) : inner_->device()) {}

  std::string_view name() const override { return "choosy"; }
  std::shared_ptr<const Device> device() const override { return device_; }

  Support supports(const LayerSignature& layer) const override {
    return refuses_(layer) ? Support::refused("not today") : inner_->supports(layer);
  }

  std::unique_ptr<LayerKernel> make_kernel(const LayerSignature& layer, std::span<const AnyConstView> weights,
                                           const CompileOptions& options) const override {
    ++kernels_made;
    return inner_->make_kernel(layer, weights, options);
  }

  mutable std::atomic<int> kernels_made = 0;

 private:
  BackendPointer inner_;
  Refuses refuses_;
  std::shared_ptr<const Device> device_;
};

inline Choosy::Refuses refusing(std::string name) {
  return [name = std::move(name)](const LayerSignature& layer) { return layer.operation.name() == name; };
}

/// Adds layers with seeded weights and quantisation to a graph of one element type.
struct Builder {
  DataType type = DataType::float32;
  Random random{0};
  Graph graph{};

  const Shape& shape(Value value) const { return graph.info(value).shape; }
  Value input(const Shape& shape) { return graph.input("", random.info(type, shape)); }
  void output(Value value) { graph.output("", value); }

  /// With a quantisation of its own.
  Value compute(Operation operation, std::same_as<Value> auto... inputs) {
    return graph.add({.type = type, .quantization = random.quantization(type)}, std::move(operation),
                     inputs...);
  }

  Value constant(const Shape& shape, float low = -1, float high = 1) {
    return graph.constant(random.tensor(random.info(type, shape), low, high));
  }

  Value weighted(Operation operation, Value image, const Shape& filter, std::int64_t outputs) {
    const float reach = 2 / std::sqrt(static_cast<float>(filter.size()) / static_cast<float>(outputs));
    const Value weights = graph.constant(random.tensor(random.info(type, filter, reach), -reach, reach));
    const TensorInfo bias{detail::is_float(type) ? type : DataType::int32, {outputs}};
    return compute(std::move(operation), image, weights,
                   random.chance(0.8F) ? graph.constant(random.tensor(bias)) : Value{});
  }

  Value conv(Value image, std::int64_t outputs, int kernel = 1, const Conv2dParams& params = {}) {
    return weighted(params, image, {outputs, kernel, kernel, shape(image).back()}, outputs);
  }

  Value depthwise(Value image, const DepthwiseConv2dParams& params = {.padding = Padding::same}) {
    return weighted(params, image, {1, 3, 3, shape(image).back()}, shape(image).back());
  }

  Value normalize(Value image, const BatchNormalizationParams& params = {}) {
    const Shape channels{shape(image)[(params.axis + 4) % 4]};
    const std::array statistics{constant(channels), constant(channels), constant(channels),
                                constant(channels, 0.5F, 2)};
    return compute(params, image, statistics[0], statistics[1], statistics[2], statistics[3]);
  }
};

}  // namespace weft::test

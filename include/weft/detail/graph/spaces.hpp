#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "weft/core/tensor.hpp"
#include "weft/graph/backend.hpp"
#include "weft/profile/span.hpp"

namespace weft::inline v1::detail {

/// The host's memory, or one device's.
struct MemorySpace {
  std::shared_ptr<const Device> device{};
  std::shared_ptr<Allocator> allocator{};

  std::size_t max_allocation_bytes() const { return device ? device->max_allocation_bytes() : SIZE_MAX; }

  /// Never null, so that even an empty tensor has an address.
  std::shared_ptr<void> allocate(std::size_t bytes) const {
    bytes = std::max<std::size_t>(bytes, 1);
    if (device) return device->allocate(bytes);
    const auto buffer = std::make_shared<Buffer>(bytes, allocator);
    return {buffer, buffer->data()};
  }
};

/// Memory of a space that only grows.
class Storage {
 public:
  /// Discards the content if it takes new memory.
  void* reserve(const MemorySpace& space, std::size_t bytes) {
    if (!memory_ || bytes > bytes_) {
      // Growing by a share keeps a sequence that lengthens step by step from allocating at each.
      const std::size_t roomy = std::min<std::uint64_t>(
          {bytes_ + bytes_ / 4, limits().arena_bytes, space.max_allocation_bytes(), PTRDIFF_MAX});
      bytes = std::max(bytes, roomy);
      memory_ = space.allocate(bytes);
      bytes_ = bytes;
    }
    return memory();
  }

  void* memory() const { return memory_.get(); }
  std::size_t capacity() const { return bytes_; }

  /// For host memory.
  bool holds(const void* data) const {
    return reinterpret_cast<std::uintptr_t>(data) - reinterpret_cast<std::uintptr_t>(memory()) < bytes_;
  }

 private:
  std::shared_ptr<void> memory_;
  std::size_t bytes_ = 0;
};

/// A dense tensor on a device, or with none on the host.
struct Location {
  const Device* device = nullptr;
  TensorHandle handle{};

  /// The host only reads through a location made from constant memory.
  static Location on_host(const void* data, TensorInfo info) {
    return {nullptr, {std::move(info), const_cast<void*>(data)}};
  }
};

inline void download_together(const Device& device, std::span<const Download> downloads) {
  if (downloads.empty()) return;
  if (is_recording()) {
    const Span wait(SpanLayer::driver, SpanPhase::compute, "wait");
    device.finish();
  }
  const Span span(SpanLayer::ipc, SpanPhase::unspecified, "download");
  device.download_all(downloads);
}

/// Copies a tensor within one space, or between the host and a device.
inline void transfer(const Location& from, const Location& to) {
  const std::size_t bytes = from.handle.info.bytes();
  if (bytes == 0) return;
  if (from.device == nullptr && to.device == nullptr) {
    std::memcpy(to.handle.host_data(), from.handle.host_data(), bytes);
  } else if (from.device == to.device) {
    to.device->copy(from.handle, to.handle);
  } else if (from.device == nullptr) {
    const Span span(SpanLayer::ipc, SpanPhase::unspecified, "upload");
    to.device->upload(from.handle.host_data(), to.handle);
  } else {
    download_together(*from.device, std::array{Download{&from.handle, to.handle.host_data()}});
  }
}

inline AnyTensor to_host(const Location& location) {
  AnyTensor tensor(location.handle.info);
  transfer(location, Location::on_host(tensor.data(), tensor.info()));
  return tensor;
}

/// A `transfer` as a step of a network.
class TransferKernel final : public LayerKernel {
 public:
  TransferKernel(const Device* from, const Device* to) : from_{from}, to_{to} {}

  std::unique_ptr<LayerKernel> clone() const override { return std::make_unique<TransferKernel>(*this); }
  void run() override { transfer(from_, to_); }

  void bind(std::span<const TensorHandle> inputs, std::span<const TensorHandle> outputs,
            std::byte* /*scratch*/) override {
    from_.handle = inputs[0];
    to_.handle = outputs[0];
  }

  std::string_view variant() const override {
    if (from_.device == to_.device) return "copy";
    return from_.device == nullptr ? "upload" : "download";
  }

 private:
  Location from_;
  Location to_;
};

}  // namespace weft::inline v1::detail

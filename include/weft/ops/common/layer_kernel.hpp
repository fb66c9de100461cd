#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "weft/core/tensor_view.hpp"
#include "weft/detail/core/integer_math.hpp"

namespace weft::inline v1 {

namespace detail {
class Relay;
struct Merger;
}

/// A dense tensor in a backend's memory: `offset` bytes into `memory`, which is a host pointer or what a
/// `Device` allocates, such as a `cl_mem`.
struct TensorHandle {
  TensorInfo info{};
  void* memory = nullptr;
  std::size_t offset = 0;

  /// For a tensor in host memory.
  std::byte* host_data() const { return static_cast<std::byte*>(memory) + offset; }
  AnyView host_view() const { return {host_data(), info}; }
};

/// Runs one layer. A network holds one that never runs, and each execution a clone of it.
class LayerKernel {
 public:
  virtual ~LayerKernel() = default;

  /// A kernel that shares this one's weights and has no plan. Several threads may call this at once.
  virtual std::unique_ptr<LayerKernel> clone() const = 0;

  /// Prepares for valid tensors of these shapes, and returns the bytes of host scratch that `run` needs.
  virtual std::size_t plan(std::span<const TensorInfo> /*inputs*/, std::span<const TensorInfo> /*outputs*/) {
    return 0;
  }

  /// Notes where the planned tensors are; the spans last for this call only. An elementwise operator's output
  /// may be one of its inputs. All layers share the scratch.
  virtual void bind(std::span<const TensorHandle> inputs, std::span<const TensorHandle> outputs,
                    std::byte* scratch) = 0;

  /// Computes, or on a device enqueues.
  virtual void run() = 0;

  /// Names the planned kernel in profiles.
  virtual std::string_view variant() const { return {}; }

  // These let a layer write its channels straight into the output of the Concat that reads them.

  /// Whether the kernel heeds `set_output_pitch`.
  virtual bool takes_output_pitch() const { return false; }
  /// Comes before each `plan`. It gives the elements from one start of the output's last axis to the next, or
  /// 0 for a dense output. The elements in between belong to other layers.
  virtual void set_output_pitch(std::int64_t /*pitch*/) {}
  /// Whether this is a Concat that leaves an input alone if that starts at its own place in the output.
  virtual bool skips_placed_inputs() const { return false; }

  // These are for the library's own kernels. See `detail::Relay`.

  virtual void run_ahead_of(detail::Relay& /*relay*/) { run(); }
  /// The pieces of the planned work that read only these elements of the layer before.
  virtual detail::IndexRange pieces_within(detail::IndexRange /*elements*/) const { return {}; }
  virtual void run_pieces(detail::IndexRange /*pieces*/, int /*worker*/) {}

  // So are these. See `detail::Merger`.

  virtual bool can_merge(const detail::Merger& /*merger*/) const { return false; }
  /// Comes before each `plan`, with null if the layer runs alone. The merger lasts until the next call.
  virtual void merge(const detail::Merger* /*merger*/) {}
};

}  // namespace weft::inline v1

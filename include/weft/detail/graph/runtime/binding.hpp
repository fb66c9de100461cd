#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "weft/detail/core/strided_copy.hpp"
#include "weft/detail/graph/runtime/frame.hpp"

namespace weft::inline v1::detail {

/// Joins an input or an output of a frame to the tensor that the user sees, the `outside`. Kernels work right
/// in the outside tensor where it is dense and in their own space. Otherwise it is copied at each run, and a
/// strided view first passes through a dense host buffer.
class Binding {
 public:
  explicit Binding(int slot) : slot_(slot) {}

  bool is_bound() const { return kind_ != Kind::unbound; }
  const Location& outside() const { return outside_; }

  /// Whether a tensor lies in the host buffer.
  bool buffers(const void* data) const { return buffer_.holds(data); }

  Location whole_buffer() const {
    return Location::on_host(buffer_.memory(), {DataType::uint8, {buffer_.capacity()}});
  }

  void unbind() { kind_ = Kind::unbound; }

  /// Returns whether anything changed.
  bool bind(const Location& outside) {
    const TensorHandle& old = outside_.handle;
    if (kind_ == Kind::dense && outside.device == outside_.device && outside.handle.memory == old.memory &&
        outside.handle.offset == old.offset && outside.handle.info.shape == old.info.shape) {
      return false;
    }
    outside_ = outside;
    kind_ = Kind::dense;
    return true;
  }

  /// Binds to the host buffer.
  bool bind_buffer(const Frame& frame, const TensorInfo& info) { return bind(buffer(frame, info)); }

  void bind_strided(const Frame& frame, const AnyConstView& view, const TensorInfo& info) {
    outside_ = buffer(frame, info);
    strided_ = AnyView(const_cast<void*>(view.data()), info).with_strides(view.strides());
    kind_ = Kind::strided;
  }

  /// `overwritten` says that the run writes over the outside tensor, which must then be copied first.
  void attach_input(Frame& frame, bool overwritten) {
    if (attach_directly(frame, !overwritten)) return;
    frame.move(slot_, copy_.reserve(frame.schedule().space_of(slot_), outside_.handle.info.bytes()));
  }

  void attach_output(Frame& frame) {
    if (!is_bound()) {
      frame.move_to_arena(slot_);
      outside_ = frame.location(slot_);
      if (outside_.device != nullptr) outside_ = buffer(frame, outside_.handle.info);
    }
    if (!attach_directly(frame, true)) frame.move_to_arena(slot_);
  }

  void before_run(const Frame& frame) const {
    if (kind_ == Kind::strided) copy_view(strided_, outside_.handle.host_view());
    if (!direct_) transfer(outside_, frame.location(slot_));
  }

  /// Adds this output if it must come from that device. `after_run` expects that it has.
  void list_download(const Frame& frame, const Device& device, std::vector<Download>& downloads) const {
    const Location& result = frame.location(slot_);
    if (is_downloaded(frame) && result.device == &device && result.handle.info.bytes() > 0)
      downloads.push_back({&result.handle, outside_.handle.host_data()});
  }

  void after_run(const Frame& frame) const {
    if (!direct_ && !is_downloaded(frame)) transfer(frame.location(slot_), outside_);
    if (kind_ == Kind::strided) copy_view(outside_.handle.host_view(), strided_);
  }

 private:
  enum class Kind : std::uint8_t { unbound, dense, strided };

  bool is_downloaded(const Frame& frame) const {
    return !direct_ && outside_.device == nullptr && frame.location(slot_).device != nullptr;
  }

  Location buffer(const Frame& frame, const TensorInfo& info) {
    return Location::on_host(buffer_.reserve(frame.schedule().spaces[host_space], info.bytes()), info);
  }

  bool attach_directly(Frame& frame, bool allowed) {
    direct_ = allowed && outside_.device == frame.schedule().space_of(slot_).device.get();
    if (direct_) frame.move(slot_, outside_.handle.memory, outside_.handle.offset);
    return direct_;
  }

  int slot_;
  Kind kind_ = Kind::unbound;
  bool direct_ = false;
  Location outside_;
  AnyView strided_;
  Storage buffer_;
  /// An input that is not used directly, in the kernels' space.
  Storage copy_;
};

}  // namespace weft::inline v1::detail

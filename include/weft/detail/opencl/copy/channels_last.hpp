#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "weft/detail/opencl/copy/mover.hpp"
#include "weft/detail/operator/channels_last.hpp"

namespace weft::inline v1::detail {

/// Channels-last copies of a call's tensors, on the device.
class DeviceChannelsLastCopies {
 public:
  /// A kernel on a device has no host scratch.
  std::size_t plan(const OpenCL& gpu, const ChannelsLastTensors& tensors, std::size_t /*scratch_bytes*/) {
    for (std::size_t index = 0; const ChannelsLastTensors::Transposition& item : tensors.transpositions()) {
      if (index == copies_.size()) copies_.push_back({DeviceMover(gpu)});
      Copy& copy = copies_[index++];
      const Infos info(&tensors.info(item), 1);
      list_.clear();
      list_.add({item.copy});
      copy.mover.plan(list_, info, info);
      copy.staged.reserve(gpu, info[0]);
    }
    inputs_.reserve(tensors.inputs().size());
    outputs_.reserve(tensors.outputs().size());
    return 0;
  }

  /// Transposes the inputs, and returns the call for the kernel.
  Call<OpenCL> enter(const OpenCL& /*gpu*/, const ChannelsLastTensors& tensors, const Call<OpenCL>& call) {
    relabel(call.inputs, tensors.inputs(), inputs_);
    relabel(call.outputs, tensors.outputs(), outputs_);
    for (std::size_t index = 0; const ChannelsLastTensors::Transposition& item : tensors.transpositions()) {
      Copy& copy = copies_[index++];
      (item.is_output ? outputs_ : inputs_)[item.index] = copy.staged.tensor();
      if (!item.is_output) copy.mover.run({call.inputs.subspan(item.index, 1), {&copy.staged.tensor(), 1}});
    }
    return {inputs_, outputs_};
  }

  /// Transposes the outputs, and lets go of the caller's tensors.
  void leave(const OpenCL& /*gpu*/, const ChannelsLastTensors& tensors, const Call<OpenCL>& call) {
    for (std::size_t index = 0; const ChannelsLastTensors::Transposition& item : tensors.transpositions()) {
      Copy& copy = copies_[index++];
      if (item.is_output) copy.mover.run({{&copy.staged.tensor(), 1}, call.outputs.subspan(item.index, 1)});
    }
    inputs_.clear();
    outputs_.clear();
  }

 private:
  struct Copy {
    DeviceMover mover;
    DeviceScratch staged{};
  };

  static void relabel(std::span<const AnyDeviceTensor> tensors, Infos infos,
                      std::vector<AnyDeviceTensor>& aliases) {
    aliases.clear();
    for (const AnyDeviceTensor& tensor : tensors) aliases.push_back(tensor.alias(infos[aliases.size()]));
  }

  /// One for each transposition, and any that an earlier plan left.
  std::vector<Copy> copies_;
  MoveList list_;
  std::vector<AnyDeviceTensor> inputs_;
  std::vector<AnyDeviceTensor> outputs_;
};

template <class Kernel>
using DeviceChannelsLast = LayoutAdapter<Kernel, OpenCL, DeviceChannelsLastCopies>;

}  // namespace weft::inline v1::detail

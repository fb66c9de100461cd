#pragma once

#include <cstddef>
#include <vector>

#include "weft/detail/cpu/copy/copy_plan.hpp"
#include "weft/detail/operator/channels_last.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Channels-last copies of a call's tensors, in scratch.
class ChannelsLastCopies {
 public:
  /// For an operator whose inputs and outputs all hold `T`.
  template <class T>
  static ChannelsLastCopies of() {
    return ChannelsLastCopies(word_cells<Unsigned<sizeof(T)>>);
  }

  /// Places the copies after `scratch_bytes` of the kernel's own, and returns the size of it all.
  WEFT_COLD std::size_t plan(const Cpu& cpu, const ChannelsLastTensors& tensors, std::size_t scratch_bytes) {
    BufferLayout layout;
    layout.add(static_cast<Index>(scratch_bytes));
    copies_.clear();
    copies_.reserve(tensors.inputs().size() + tensors.outputs().size());
    for (const ChannelsLastTensors::Transposition& item : tensors.transpositions()) {
      const TensorInfo& info = tensors.info(item);
      copies_.push_back({item, CopyPlan(features_of(cpu), *loops_, item.copy, info.type),
                         layout.add(static_cast<Index>(info.bytes()))});
    }
    inputs_.resize(tensors.inputs().size());
    outputs_.resize(tensors.outputs().size());
    return layout.bytes();
  }

  /// Transposes the inputs, and returns the call for the kernel.
  Call<Cpu> enter(const Cpu& cpu, const ChannelsLastTensors& tensors, const Call<Cpu>& call) {
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      inputs_[index] = {call.inputs[index].data(), tensors.inputs()[index]};
    }
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
      outputs_[index] = {call.outputs[index].data(), tensors.outputs()[index]};
    }
    for (const Copy& copy : copies_) {
      const AnyView staged(copy.slot.in(call.scratch), tensors.info(copy.item));
      if (copy.item.is_output) {
        outputs_[copy.item.index] = staged;
      } else {
        copy.plan.run(cpu, data_as(call.inputs[copy.item.index]), data_as(staged));
        inputs_[copy.item.index] = staged;
      }
    }
    return {inputs_, outputs_, call.scratch};
  }

  /// Transposes the outputs.
  void leave(const Cpu& cpu, const ChannelsLastTensors& /*tensors*/, const Call<Cpu>& call) const {
    for (const Copy& copy : copies_) {
      if (!copy.item.is_output) continue;
      copy.plan.run(cpu, copy.slot.in(call.scratch), data_as(call.outputs[copy.item.index]));
    }
  }

 private:
  struct Copy {
    ChannelsLastTensors::Transposition item;
    CopyPlan plan;
    BufferLayout::Slot<std::byte> slot;
  };

  explicit ChannelsLastCopies(const CellLoops& loops) : loops_(&loops) {}

  const CellLoops* loops_;
  std::vector<Copy> copies_;
  std::vector<AnyConstView> inputs_;
  std::vector<AnyView> outputs_;
};

template <class Kernel>
using ChannelsLast = LayoutAdapter<Kernel, Cpu, ChannelsLastCopies>;

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

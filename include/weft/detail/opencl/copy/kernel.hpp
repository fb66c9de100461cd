#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "weft/detail/opencl/copy/mover.hpp"
#include "weft/ops/batch_to_space_nd.hpp"
#include "weft/ops/channel_shuffle.hpp"
#include "weft/ops/concat.hpp"
#include "weft/ops/constant.hpp"
#include "weft/ops/depth_to_space.hpp"
#include "weft/ops/pad.hpp"
#include "weft/ops/permute.hpp"
#include "weft/ops/rank.hpp"
#include "weft/ops/reshape.hpp"
#include "weft/ops/slice.hpp"
#include "weft/ops/space_to_batch_nd.hpp"
#include "weft/ops/space_to_depth.hpp"
#include "weft/ops/splitter.hpp"
#include "weft/ops/stack.hpp"
#include "weft/ops/strided_slice.hpp"
#include "weft/ops/tile.hpp"
#include "weft/ops/transpose.hpp"

namespace weft::inline v1::detail {

/// Runs any operator of the strided-copy family.
class DeviceMoveKernel {
 public:
  template <Described Params>
  DeviceMoveKernel(const OpenCL& gpu, const Params& params, Weights weights)
      : planner_(params), mover_(gpu), value_(weights.empty() ? AnyDeviceTensor() : gpu.upload(weights[0])) {}

  void plan(Infos inputs, Infos outputs) {
    planner_.plan(inputs, outputs);
    mover_.plan(planner_.list(), inputs.empty() ? Infos(&value_.info(), 1) : inputs, outputs);
  }

  void run(const Call<OpenCL>& call) {
    mover_.run(call.inputs.empty() ? Call<OpenCL>{{&value_, 1}, call.outputs} : call);
  }

  std::string_view variant() const { return mover_.variant(); }

 private:
  MovePlanner planner_;
  DeviceMover mover_;
  /// A Constant's value, which takes the place of the input.
  AnyDeviceTensor value_;
};

/// Launches nothing when it runs in place.
class DeviceReshapeKernel : public DeviceMoveKernel {
 public:
  using DeviceMoveKernel::DeviceMoveKernel;

  void run(const Call<OpenCL>& call) {
    const AnyDeviceTensor& input = call.inputs[0];
    const AnyDeviceTensor& output = call.outputs[0];
    if (input.memory()->buffer() != output.memory()->buffer() ||
        input.byte_offset() != output.byte_offset()) {
      DeviceMoveKernel::run(call);
    }
  }
};

/// Leaves out the inputs that other layers have written into their places in the output. Only a run shows
/// which those are, so the table of moves is made again if they change.
class DeviceConcatKernel {
 public:
  static constexpr bool skips_placed_inputs = true;

  DeviceConcatKernel(const OpenCL& gpu, const ConcatParams& params, Weights /*weights*/)
      : planner_(params), mover_(gpu) {}

  void plan(Infos inputs, Infos outputs) {
    planner_.plan(inputs, outputs);
    inputs_.assign(inputs.begin(), inputs.end());
    output_ = outputs[0];
    is_placed_.assign(planner_.list().moves().size(), false);
    mover_.plan(planner_.list(), inputs, outputs);
  }

  void run(const Call<OpenCL>& call) {
    const AnyDeviceTensor& output = call.outputs[0];
    const std::span<const Move> moves = planner_.list().moves();
    bool has_changed = false;
    for (std::size_t index = 0; index < moves.size(); ++index) {
      const AnyDeviceTensor& input = call.inputs[moves[index].input];
      const bool is_placed =
          input.memory()->buffer() == output.memory()->buffer() &&
          input.byte_offset() == output.byte_offset() + moves[index].copy.to_offset * size_of(output.type());
      has_changed = has_changed || is_placed != is_placed_[index];
      is_placed_[index] = is_placed;
    }
    if (std::find(is_placed_.begin(), is_placed_.end(), false) == is_placed_.end()) return;
    if (has_changed) {
      MoveList rest;
      for (std::size_t index = 0; index < moves.size(); ++index) {
        if (!is_placed_[index]) rest.add(moves[index]);
      }
      mover_.plan(rest, inputs_, {&output_, 1});
    }
    mover_.run(call);
  }

  std::string_view variant() const { return mover_.variant(); }

 private:
  MovePlanner planner_;
  DeviceMover mover_;
  std::vector<TensorInfo> inputs_;
  TensorInfo output_;
  /// By move.
  std::vector<bool> is_placed_;
};

template <class T>
struct Implementation<ConcatParams, T, OpenCL> {
  using Kernel = DeviceConcatKernel;
};

template <Described Params, class T>
struct Implementation<Params, T, OpenCL> {
  using Kernel =
      std::conditional_t<std::is_same_v<Params, ReshapeParams>, DeviceReshapeKernel, DeviceMoveKernel>;
};

}  // namespace weft::inline v1::detail

#pragma once

#include <string_view>
#include <type_traits>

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

template <Described Params, class T>
struct Implementation<Params, T, OpenCL> {
  using Kernel =
      std::conditional_t<std::is_same_v<Params, ReshapeParams>, DeviceReshapeKernel, DeviceMoveKernel>;
};

}  // namespace weft::inline v1::detail

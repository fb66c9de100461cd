#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "weft/detail/opencl/generated/gather.hpp"
#include "weft/detail/opencl/runtime/launch.hpp"
#include "weft/ops/gather.hpp"
#include "weft/ops/gather_nd.hpp"

namespace weft::inline v1::detail {

/// Runs Gather and GatherNd. A slice whose index is out of range is left as it was, and the next wait throws.
class DeviceGatherKernel {
 public:
  template <Gathers Params>
  DeviceGatherKernel(const OpenCL& gpu, const Params& params, Weights /*weights*/)
      : planner_(params),
        launch_(gpu),
        fault_(gpu, {text(planner_.name(), bad_index_found), bad_index_limit}) {}

  void plan(Infos inputs, Infos outputs) {
    const Gathering model = planner_.plan(inputs);
    const std::size_t slice_bytes = model.slice * size_of(inputs[0].type);
    const int shift = std::countr_zero(slice_bytes | vector_bytes);
    const auto words = static_cast<Index>(slice_bytes >> shift);
    const Index piece = launch_.gpu().device().is_gpu ? 1 : words;
    model_ = {.slice = Divisor(words / piece),
              .picks = Divisor(model.picks),
              .outer = Divisor(model.outer),
              .count = static_cast<std::int32_t>((outputs[0].bytes() >> shift) / piece),
              .piece = static_cast<std::int32_t>(piece),
              .shift = shift,
              .wide_indices = int{inputs[1].type == DataType::int64},
              .rank = model.table.rank()};
    std::copy(model.table.begin(), model.table.end(), model_.table.begin());
    launch_.select(generated::gather, "gather", {{"MAX_RANK", Shape::max_rank}});
    launch_.cover({model_.count});
  }

  void run(const Call<OpenCL>& call) {
    const int aligned = int{call.inputs[0].is_aligned() && call.outputs[0].is_aligned()};
    launch_(call.inputs[0], call.inputs[1], call.outputs[0], model_, aligned, fault_);
  }

 private:
  /// A `Gathering`, with its slice counted in pieces, of `piece` words of `1 << shift` bytes. A work-item
  /// takes a piece: one word on a GPU, and elsewhere the whole slice.
  struct DeviceGathering {
    Divisor slice{};
    Divisor picks{};
    Divisor outer{};
    std::int32_t count = 0;
    std::int32_t piece = 0;
    std::int32_t shift = 0;
    std::int32_t wide_indices = 0;
    std::int32_t rank = 0;
    std::array<std::int32_t, Shape::max_rank> table{};
  };

  GatherPlanner planner_;
  Launch launch_;
  DeviceFault fault_;
  DeviceGathering model_{};
};

template <Gathers Params, class T>
struct Implementation<Params, T, OpenCL> {
  using Kernel = DeviceGatherKernel;
};

}  // namespace weft::inline v1::detail

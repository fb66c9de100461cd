#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "weft/detail/cpu/map/math.hpp"
#include "weft/detail/cpu/reduce/reals.hpp"
#include "weft/ops/normalization.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Sums a window along one axis. The source must have a vector of slack at either end.
struct WindowSum {
  const float* source = nullptr;
  float* target = nullptr;
  Lines lines{};
  Index before = 0;
  Index after = 0;
  bool squares = false;
  bool average = false;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/normalize/local_response.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Works on float planes in the scratch: the values, and then their window sums after each axis.
class LocalResponseKernel {
 public:
  LocalResponseKernel(const Cpu& cpu, NormalizationParams params, Weights /*weights*/, DataType type)
      : cpu_(cpu), params_(std::move(params)), converter_(features_of(cpu), type) {}

  void plan(Infos inputs, Infos outputs) {
    shape_ = inputs[0].shape;
    converter_.coding = RealCoding::of(inputs[0], outputs[0]);
  }

  std::size_t scratch_bytes() const {
    return addressable(plane_start(params_.axes.size() + 1) * sizeof(float));
  }

  void run(const Call<Cpu>& call) const {
    float* scratch = reinterpret_cast<float*>(call.scratch);
    float* values = scratch + plane_start(0);
    const float* sums = scratch + plane_start(params_.axes.size());
    in_ranges([&](Index first, Index size) {
      converter_.widen(call.inputs[0].data(), first, size, values + first);
    });
    if (params_.kind == NormalizationKind::contrast) {
      sum_all_axes(scratch, {.average = true});
      in_ranges([&](Index first, Index size) {
        WEFT_FOR_TARGET(features_of(cpu_), subtract_means)(values + first, sums + first, size);
      });
    }
    sum_all_axes(scratch, {.squares = true});
    in_ranges([&](Index first, Index size) {
      if (params_.beta != 0)
        WEFT_FOR_TARGET(features_of(cpu_), divide_by_energy)(values + first, sums + first, size, params_);
      converter_.narrow(values + first, call.outputs[0].data(), first, size);
    });
  }

 private:
  static constexpr Index grain = 1 << 13;

  std::uint64_t plane_start(std::size_t plane) const {
    return max_lanes + plane * round_up<std::uint64_t>(shape_.size() + max_lanes, max_lanes);
  }

  template <class Body>
  void in_ranges(const Body& body) const {
    parallel_for(cpu_, shape_.size(), grain,
                 [&](Index first, Index last, int /*worker*/) { body(first, last - first); });
  }

  void sum_all_axes(float* scratch, WindowSum pass) const {
    for (std::size_t plane = 0; const int axis : params_.axes) {
      pass.source = scratch + plane_start(plane);
      pass.target = scratch + plane_start(++plane);
      pass.lines = Lines::along(shape_, axis);
      pass.before = std::min<Index>((params_.size - 1) / 2, pass.lines.length - 1);
      pass.after = std::min<Index>(params_.size / 2, pass.lines.length - 1);
      in_ranges([&](Index first, Index size) {
        WEFT_FOR_TARGET(features_of(cpu_), sum_windows)(pass, first, first + size);
      });
      pass.squares = false;
    }
  }

  Cpu cpu_;
  NormalizationParams params_;
  RealConverter converter_;
  Shape shape_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

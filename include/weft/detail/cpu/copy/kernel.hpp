#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "weft/detail/cpu/copy/copy_plan.hpp"
#include "weft/detail/families/copy/definition.hpp"

#define WEFT_KERNELS "weft/detail/cpu/copy/wide_cells.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

inline constexpr CellLoops any_cells{
    [](Features features, Index cell, bool fills) -> PlaneLoop {
      constexpr Index worth_a_call = 2048;
      if (cell >= short_stretch_bytes && fills) return WEFT_FOR_TARGET(features, copy_wide_cells<0>);
      if (cell >= short_stretch_bytes && cell < worth_a_call)
        return WEFT_FOR_TARGET(features, copy_wide_cells<1>);
      return for_stretch_length(cell,
                                []<class Stretch>(Stretch) -> PlaneLoop { return copy_cells<Stretch>; });
    },
    [](Features features, const Plane& plane) -> TransposeLoop {
      switch (plane.cell) {
        case 1: return choose_transpose<std::uint8_t>(features, plane);
        case 2: return choose_transpose<std::uint16_t>(features, plane);
        case 4: return choose_transpose<std::uint32_t>(features, plane);
        case 8: return choose_transpose<std::uint64_t>(features, plane);
        default: return {};
      }
    }};

/// Runs any operator of the strided-copy family.
///
/// The moves of a Pad or a Concat often take turns every few bytes of the output. So they advance together:
/// each slice of the work does the same fraction of every move, while that part of the output is in the
/// cache.
class MoveKernel {
 public:
  template <Described Params>
  MoveKernel(const Cpu& cpu, const Params& params, Weights /*weights*/) : cpu_(cpu), planner_(params) {}

  void plan(Infos inputs, Infos outputs) {
    planner_.plan(inputs, outputs);
    const DataType type = outputs[0].type;
    planner_.list().fill().repeat(type, pattern_);
    steps_.clear();
    steps_.reserve(planner_.list().capacity());
    Index bytes = 0;
    for (const Move& move : planner_.list().moves()) {
      const auto source = move.input == Move::fill ? CopyPlan::Source::pattern : CopyPlan::Source::tensor;
      steps_.push_back(
          {CopyPlan(features_of(cpu_), any_cells, move.copy, type, source), move.input, move.output});
      bytes += steps_.back().plan.bytes();
    }
    take_turns_ = steps_.size() > 1 && std::any_of(steps_.begin(), steps_.end(),
                                                   [](const Step& step) { return !step.plan.is_row(); });
    const Index slice_bytes = std::max(least_slice_bytes, least_bytes_per_move * std::ssize(steps_));
    slices_ = divide_up(bytes, slice_bytes);
    grain_ = divide_up(copy_grain_bytes, slice_bytes);
  }

  void run(const Call<Cpu>& call) const {
    parallel_for(cpu_, slices_, grain_, [&](Index first, Index last, int /*worker*/) {
      if (!take_turns_) return run_slices(call, first, last);
      for (Index slice = first; slice < last; ++slice) run_slices(call, slice, slice + 1);
    });
  }

  const Cpu& cpu() const { return cpu_; }

 private:
  static constexpr Index least_slice_bytes = 16 * 1024;
  static constexpr Index least_bytes_per_move = 1024;

  struct Step {
    CopyPlan plan;
    int input;
    int output;
  };

  void run_slices(const Call<Cpu>& call, Index first, Index last) const {
    const bool all = last - first == slices_;
    for (const auto& [plan, input, output] : steps_) {
      const std::byte* from = input == Move::fill ? pattern_.data() : data_as(call.inputs[input]);
      if (plan.starts_in_place(from, data_as(call.outputs[output]))) continue;
      plan.run(from, data_as(call.outputs[output]), all ? 0 : plan.blocks() * first / slices_,
               all ? plan.blocks() : plan.blocks() * last / slices_);
    }
  }

  Cpu cpu_;
  MovePlanner planner_;
  std::vector<Step> steps_;
  CopyPlan::Pattern pattern_{};
  Index slices_ = 0;
  Index grain_ = 1;
  bool take_turns_ = false;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

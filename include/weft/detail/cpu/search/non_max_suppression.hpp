#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/cpu/runtime/worker_scratch.hpp"
#include "weft/detail/cpu/search/ranked.hpp"
#include "weft/ops/non_max_suppression.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Few of a detector's thousands of boxes are looked at before its list is full. So the candidates are sorted
/// a batch at a time, as they are needed, and each is compared only with the boxes that were kept.
class NonMaxSuppressionKernel {
 public:
  NonMaxSuppressionKernel(const Cpu& cpu, const NonMaxSuppressionParams& params, Weights /*weights*/)
      : cpu_(cpu), params_(params) {}

  void plan(Infos inputs, Infos /*outputs*/) {
    classes_ = inputs[1].shape[1];
    boxes_ = inputs[1].shape[2];
    layout_ = {};
    candidates_ = {layout_, cpu_, boxes_};
    kept_ = {layout_, cpu_, std::min<Index>(boxes_, params_.max_boxes)};
  }

  std::size_t scratch_bytes() const { return layout_.bytes(); }

  void run(const Call<Cpu>& call) const {
    constexpr Index grain_boxes = 2048;
    const Index lists = call.outputs[1].shape().size();
    parallel_for(cpu_, lists, divide_up(grain_boxes, boxes_ + 1), [&](Index first, Index last, int worker) {
      for (Index list = first; list < last; ++list) {
        Ranked* const candidates = candidates_.in(call.scratch, worker);
        Ranked* const end = collect(data_as<float>(call.inputs[1]) + list * boxes_, candidates);
        auto* const indices = data_as<std::int32_t>(call.outputs[0]) + list * params_.max_boxes;
        const float* corners =
            data_as<float>(call.inputs[0]) + list / classes_ * boxes_ * BoundingBox::coordinates;
        const int count = suppress(corners, candidates, end, kept_.in(call.scratch, worker), indices);
        std::fill(indices + count, indices + params_.max_boxes, -1);
        data_as<std::int32_t>(call.outputs[1])[list] = count;
      }
    });
  }

 private:
  /// Returns the end of the candidates.
  Ranked* collect(const float* scores, Ranked* candidates) const {
    const float threshold = params_.score_threshold;
    const Index boxes = boxes_;
    for (Index box = 0; box < boxes; ++box) {
      if (scores[box] >= threshold && !is_nan(scores[box]))
        *candidates++ = {Ranked::rank_of(scores[box]), box};
    }
    return candidates;
  }

  /// Returns the number of boxes kept.
  int suppress(const float* corners, Ranked* next, Ranked* end, BoundingBox* kept,
               std::int32_t* indices) const {
    constexpr Index batch_growth = 4;
    Index batch = params_.max_boxes;
    int count = 0;
    for (Ranked* sorted = next; next != end && count < params_.max_boxes; ++next) {
      if (next == sorted) {
        batch *= batch_growth;
        sorted += std::min<Index>(batch, end - next);
        std::partial_sort(next, sorted, end);
      }
      const BoundingBox box = BoundingBox::between(corners + next->position * BoundingBox::coordinates);
      const auto covers = [&](const BoundingBox& better) {
        return better.overlap(box) > params_.iou_threshold;
      };
      if (std::any_of(kept, kept + count, covers)) continue;
      kept[count] = box;
      indices[count++] = static_cast<std::int32_t>(next->position);
    }
    return count;
  }

  Cpu cpu_;
  NonMaxSuppressionParams params_;
  Index classes_ = 0;
  Index boxes_ = 0;
  BufferLayout layout_;
  WorkerScratch<Ranked> candidates_;
  WorkerScratch<BoundingBox> kept_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

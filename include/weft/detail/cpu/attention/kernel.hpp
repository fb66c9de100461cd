#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <string_view>

#include "weft/detail/cpu/attention/task.hpp"
#include "weft/detail/cpu/gemm/strided_product.hpp"
#include "weft/detail/cpu/map/math.hpp"
#include "weft/detail/cpu/reduce/reals.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"

#define WEFT_KERNELS "weft/detail/cpu/attention/blocks.inc"
#include "weft/detail/cpu/targets/each.inc"
#define WEFT_KERNELS "weft/detail/cpu/attention/few_queries.inc"
#include "weft/detail/cpu/targets/each.inc"
#define WEFT_KERNELS "weft/detail/cpu/attention/many_queries.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Shares the key heads, and the strips of queries that read each, among the threads.
class AttentionKernel {
  using Op = Definition<AttentionParams>;

 public:
  AttentionKernel(const Cpu& cpu, AttentionParams params, Weights /*weights*/)
      : cpu_(cpu), params_(std::move(params)), strip_width_(WEFT_FOR_TARGET(features_of(cpu), strip_width)) {}

  void plan(Infos inputs, Infos /*outputs*/) {
    const Features features = features_of(cpu_);
    layout_ = Op::layout(params_, inputs);
    scratch_ = AttentionScratch::of(layout_, strip_width_);
    has_few_queries_ = rows() <= WEFT_FOR_TARGET(features, few_queries);
    attend_ =
        has_few_queries_ ? WEFT_FOR_TARGET(features, attend_few) : WEFT_FOR_TARGET(features, attend_many);
  }

  std::size_t scratch_bytes() const { return addressable(scratch_.bytes * Index{workers_of(cpu_)}); }
  std::string_view variant() const { return has_few_queries_ ? "few queries" : "many queries"; }

  void run(const Call<Cpu>& call) const {
    // A bad length is reported here, before any thread has written anything.
    Index longest = 0;
    for (Index batch = 0; batch < layout_.heads[0]; ++batch)
      longest = std::max(longest, Op::length(layout_, call.inputs, batch));
    const Index strips = divide_up(rows(), strip_width_);
    const Index strip_macs = std::clamp<Index>(rows(), max_lanes / 2, strip_width_) * (longest + 1) *
                             (layout_.size + layout_.value_size);
    parallel_for(cpu_, layout_.key_heads() * strips, worthwhile_macs / strip_macs,
                 [&](Index first, Index last, int worker) {
                   AttentionTask task = task_for(call, worker);
                   while (first < last) {
                     const Index strip = first % strips;
                     const Index taken = std::min({task_strips, strips - strip, last - first});
                     task.head = layout_.head_at(first / strips * layout_.group());
                     task.rows = {strip * strip_width_, std::min((strip + taken) * strip_width_, rows())};
                     task.length = Op::length(layout_, call.inputs, task.head[0]);
                     attend_(task);
                     first += taken;
                   }
                 });
  }

 private:
  static constexpr Index worthwhile_macs = 1 << 16;

  /// The queries that read one key head.
  Index rows() const { return layout_.queries * layout_.group(); }

  AttentionTask task_for(const Call<Cpu>& call, int worker) const {
    const auto stored = [&](int slot, const HeadRows& rows, bool repeats = false) {
      return StoredRows{data_as(call.inputs[slot]), call.inputs[slot].type(), rows, repeats};
    };
    return {.params = params_,
            .layout = layout_,
            .scratch = scratch_,
            .scale = Op::scale(params_, layout_),
            .query = stored(AttentionLayout::query_slot, layout_.query),
            .key = stored(AttentionLayout::key_slot, layout_.key),
            .value = stored(AttentionLayout::value_slot, layout_.value),
            .mask = layout_.has_mask
                        ? stored(AttentionLayout::mask_slot, layout_.mask, layout_.mask_stride == 0)
                        : StoredRows{},
            .output = data_as(call.outputs[0]),
            .memory = call.scratch + worker * scratch_.bytes};
  }

  Cpu cpu_;
  AttentionParams params_;
  Index strip_width_;
  AttentionLayout layout_;
  AttentionScratch scratch_;
  bool has_few_queries_ = false;
  void (*attend_)(const AttentionTask&) = nullptr;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

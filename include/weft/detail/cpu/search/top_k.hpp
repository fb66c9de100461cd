#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/cpu/runtime/worker_scratch.hpp"
#include "weft/detail/cpu/search/ranked.hpp"
#include "weft/ops/top_k.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Scans each line once, and collects the elements that pass a bar. When the collection is full it is cut to
/// the best `k`, and the last of those sets the bar, so that most elements cost one comparison.
class TopKKernel {
 public:
  TopKKernel(const Cpu& cpu, const TopKParams& params, Weights /*weights*/) : cpu_(cpu), params_(params) {}

  void plan(Infos inputs, Infos /*outputs*/) {
    constexpr Index least_spare = 8;
    lines_ = Lines::along(inputs[0].shape, params_.axis);
    capacity_ = std::min(lines_.length, params_.k + std::max<Index>(params_.k, least_spare));
    layout_ = {};
    collections_ = {layout_, cpu_, capacity_};
  }

  std::size_t scratch_bytes() const { return layout_.bytes(); }

  void run(const Call<Cpu>& call) const {
    constexpr Index grain_elements = 4096;
    const Lines kept{lines_.outer, params_.k, lines_.inner};
    parallel_for(cpu_, lines_.count(), divide_up(grain_elements, lines_.length),
                 [&](Index first, Index last, int worker) {
                   Ranked* const best = collections_.in(call.scratch, worker);
                   for (Index line = first; line < last; ++line) {
                     const Index to = kept.offset(line, 0);
                     visit_type<Definition<TopKParams>::Types>(call.inputs[0].type(), [&]<class T>(T) {
                       search(data_as<T>(call.inputs[0]) + lines_.offset(line, 0), best,
                              data_as<T>(call.outputs[0]) + to);
                     });
                     visit_type<IndexTypes>(call.outputs[1].type(), [&]<class T>(T) {
                       for (Index place = 0; place < kept.length; ++place)
                         data_as<T>(call.outputs[1])[to + place * kept.inner] =
                             static_cast<T>(best[place].position);
                     });
                   }
                 });
  }

 private:
  /// Leaves the winners of a line in `best`, in order, and stores their values.
  template <class T>
  void search(const T* line, Ranked* best, T* values) const {
    const Lines lines = lines_;
    const Index flip = params_.smallest ? -1 : 0;
    const auto ranked = [&](Index step) {
      return Ranked{Ranked::rank_of(line[step * lines.inner], flip), step};
    };
    Index step = 0;
    for (; step < capacity_; ++step) best[step] = ranked(step);
    Index count = capacity_;
    while (step < lines.length) {
      const Index bar = keep_best(best, count);
      for (count = params_.k; step < lines.length && count < capacity_; ++step) {
        if (const Ranked element = ranked(step); element.rank > bar) best[count++] = element;
      }
    }
    keep_best(best, count);
    std::sort(best, best + params_.k);
    for (Index place = 0; place < params_.k; ++place)
      values[place * lines.inner] = line[best[place].position * lines.inner];
  }

  /// Moves the best `k` to the front, and returns the lowest rank among them.
  WEFT_NOINLINE Index keep_best(Ranked* collection, Index count) const {
    Ranked* const last = collection + params_.k - 1;
    std::nth_element(collection, last, collection + count);
    return last->rank;
  }

  Cpu cpu_;
  TopKParams params_;
  Lines lines_;
  Index capacity_ = 0;
  BufferLayout layout_;
  WorkerScratch<Ranked> collections_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

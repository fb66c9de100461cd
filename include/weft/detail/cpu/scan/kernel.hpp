#pragma once

#include <algorithm>

#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/cpu/scatter/fold_row.hpp"
#include "weft/ops/cum_sum.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Each row of sums is the one before it plus a row of the input, so lines that lie side by side are summed
/// as vectors. A line along the last axis keeps its sum in a register.
template <class T>
class CumSumKernel {
 public:
  CumSumKernel(const Cpu& cpu, const CumSumParams& params, Weights /*weights*/)
      : cpu_(cpu), params_(params) {}

  void plan(Infos inputs, Infos /*outputs*/) { lines_ = Lines::along(inputs[0].shape, params_.axis); }

  void run(const Call<Cpu>& call) const {
    constexpr Index grain_elements = 8192;
    const Index block = lines_.length * lines_.inner;
    const Index start = params_.reverse ? block - lines_.inner : 0;
    parallel_for(cpu_, lines_.outer, divide_up(grain_elements, block),
                 [&](Index first, Index last, int /*worker*/) {
                   for (Index at = first * block + start; at < last * block; at += block)
                     scan(data_as<T>(call.inputs[0]) + at, data_as<T>(call.outputs[0]) + at);
                 });
  }

 private:
  /// The pointers are to the rows that are summed first.
  void scan(const T* terms, T* sums) const {
    const auto add = [](Wrapping<T> a, Wrapping<T> b) { return static_cast<T>(a + b); };
    const Index width = lines_.inner;
    const Index step = params_.reverse ? -width : width;
    const Index end = lines_.length * step;
    const Index lag = params_.exclusive ? step : 0;
    if (params_.exclusive) {
      std::fill_n(sums, width, T{0});
    } else {
      std::copy_n(terms, width, sums);
    }
    if (width == 1) {
      T sum = *sums;
      for (Index at = step; at != end; at += step) sums[at] = sum = add(sum, terms[at - lag]);
    } else {
      for (Index at = step; at != end; at += step)
        fold_row(sums + (at - step), terms + (at - lag), sums + at, width, add);
    }
  }

  Cpu cpu_;
  CumSumParams params_;
  Lines lines_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "weft/cpu/context.hpp"
#include "weft/detail/cpu/scatter/fold_row.hpp"
#include "weft/ops/scatter_nd.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// It first finds the target of every slice, which checks all the indices before anything is written. Slices
/// may share a target, so one thread folds them, in order.
template <class T>
class ScatterNdKernel {
  using Op = Definition<ScatterNdParams>;

 public:
  ScatterNdKernel(const Cpu& /*cpu*/, ScatterNdParams params, Weights /*weights*/)
      : params_(std::move(params)) {}

  void plan(Infos inputs, Infos outputs) {
    const Shape& indices = inputs[1].shape;
    table_ = Op::table(params_, indices);
    picks_ = indices.size(0, indices.rank() - 1);
    slice_ = outputs[0].shape.size(table_.rank(), outputs[0].shape.rank());
  }

  std::size_t scratch_bytes() const { return addressable(picks_ * sizeof(Index)); }

  void run(const Call<Cpu>& call) const {
    Index* const targets = BufferLayout::Slot<Index>{}.in(call.scratch);
    visit_type<IndexTypes>(call.inputs[1].type(), [&]<class Integer>(Integer) {
      for (Index pick = 0; pick < picks_; ++pick)
        targets[pick] = Op::target(params_, data_as<Integer>(call.inputs[1]) + pick * table_.rank(), table_);
    });
    const T* const updates = data_as<T>(call.inputs[0]);
    T* const output = data_as<T>(call.outputs[0]);
    Op::visit_fold<T>(params_.kind, [&](T start, auto fold) {
      std::fill_n(output, call.outputs[0].size(), start);
      for (Index pick = 0; pick < picks_; ++pick) {
        if (targets[pick] < 0) continue;
        T* const slice = output + targets[pick] * slice_;
        fold_row(slice, updates + pick * slice_, slice, slice_, fold);
      }
    });
  }

 private:
  ScatterNdParams params_;
  Shape table_;
  Index picks_ = 0;
  Index slice_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

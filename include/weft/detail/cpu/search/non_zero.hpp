#pragma once

#include <algorithm>
#include <cstdint>

#include "weft/cpu/context.hpp"
#include "weft/detail/cpu/search/ranked.hpp"
#include "weft/ops/non_zero.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Walks the input a row at a time, so that coordinates are counted and never divided out.
class NonZeroKernel {
 public:
  NonZeroKernel(const Cpu& /*cpu*/, const NonZeroParams& /*params*/, Weights /*weights*/) {}

  void plan(Infos /*inputs*/, Infos /*outputs*/) {}

  void run(const Call<Cpu>& call) const {
    const AnyConstView& input = call.inputs[0];
    auto* const rows = data_as<Index>(call.outputs[0]);
    const Index count =
        visit_type(input.type(), [&]<class T>(T) { return find(data_as<T>(input), input.shape(), rows); });
    std::fill(rows + count * input.rank(), rows + call.outputs[0].size(), 0);
    *data_as<std::int32_t>(call.outputs[1]) = static_cast<std::int32_t>(count);
  }

 private:
  /// Returns the number of rows written.
  template <class T>
  static Index find(const T* elements, const Shape& shape, Index* rows) {
    const int rank = shape.rank();
    const int last = std::max(rank - 1, 0);
    const Index width = rank > 0 ? shape.back() : 1;
    Coordinates at{};
    Index count = 0;
    for (const T* const end = elements + shape.size(); elements != end; elements += width) {
      for (Index column = 0; column < width; ++column) {
        if (Ranked::rank_of(elements[column]) == 0) continue;
        at[last] = column;
        std::copy_n(at.begin(), rank, rows + count++ * rank);
      }
      for (int axis = last - 1; axis >= 0 && ++at[axis] == shape[axis]; --axis) at[axis] = 0;
    }
    return count;
  }
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#pragma once

#include <vector>

#include "weft/detail/families/copy/permutation.hpp"

namespace weft::inline v1 {

struct PermuteParams {
  /// Input axis `i` becomes output axis `mapping[i]`. An empty list reverses the axes.
  std::vector<int> mapping{};

  bool operator==(const PermuteParams&) const = default;
};

template <>
struct detail::Definition<PermuteParams> : PermutationDefinition<PermuteParams, "Permute"> {
  static AxisOrder sources(const PermuteParams& params, int rank) {
    const AxisOrder targets = checked_order(params.mapping, "mapping", rank);
    AxisOrder inverse{};
    for (int axis = 0; axis < rank; ++axis) inverse[targets[axis]] = axis;
    return inverse;
  }
};

/// Reorders a tensor's axes, by where each goes. Transpose with the same list undoes it.
template <detail::TypeOf<PermuteParams> T, class Context = Cpu>
using Permute = detail::UnaryFunctor<PermuteParams, T, Context>;

}  // namespace weft::inline v1

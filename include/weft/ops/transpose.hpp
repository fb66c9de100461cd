#pragma once

#include <vector>

#include "weft/detail/families/copy/permutation.hpp"

namespace weft::inline v1 {

struct TransposeParams {
  /// Output axis `i` is input axis `permutation[i]`. An empty list reverses the axes.
  std::vector<int> permutation{};

  bool operator==(const TransposeParams&) const = default;
};

template <>
struct detail::Definition<TransposeParams> : PermutationDefinition<TransposeParams, "Transpose"> {
  static AxisOrder sources(const TransposeParams& params, int rank) {
    return checked_order(params.permutation, "permutation", rank);
  }
};

/// Reorders a tensor's axes, by where each comes from. Permute with the same list undoes it.
template <detail::TypeOf<TransposeParams> T, class Context = Cpu>
using Transpose = detail::UnaryFunctor<TransposeParams, T, Context>;

}  // namespace weft::inline v1

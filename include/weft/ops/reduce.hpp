#pragma once

#include <cstdint>
#include <vector>

#include "weft/detail/families/reduce/reduction.hpp"

namespace weft::inline v1 {

struct ReduceParams {
  ReduceKind kind = ReduceKind::sum;
  /// An empty list means every axis. An axis named twice counts once.
  std::vector<int> axes{};
  /// Whether the reduced axes stay, with the size 1.
  bool keep_dims = false;

  bool operator==(const ReduceParams&) const = default;
};

template <>
struct detail::Definition<ReduceParams> : ReductionDefinition<ReduceParams, "Reduce"> {
  using Types = RealTypes::With<std::int32_t, std::int64_t, bool>;

  static ReduceKind kind(const ReduceParams& params) { return params.kind; }

  static void check_setup(const ReduceParams& params, DataType type, Infos /*weights*/) {
    const bool logical = params.kind == ReduceKind::all || params.kind == ReduceKind::any;
    require(logical == (type == DataType::boolean), "the element type is ", type, ", expected ",
            logical ? "bool for the kinds all and any" : "a number, or the kind all or any");
  }
};

/// Folds some axes into one value each. Sums of quantised values are exact before they are rounded to the
/// output's scale, and `min` and `max` keep a NaN. In int32 and int64, sums and products wrap and a mean is
/// rounded towards zero.
template <detail::TypeOf<ReduceParams> T, class Context = Cpu>
using Reduce = detail::UnaryFunctor<ReduceParams, T, Context>;

}  // namespace weft::inline v1

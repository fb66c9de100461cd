#pragma once

#include <cstdint>
#include <vector>

#include "weft/detail/families/reduce/reduction.hpp"

namespace weft::inline v1 {

struct MeanParams {
  /// An empty list means every axis. An axis named twice counts once.
  std::vector<int> axes{};
  /// Whether the reduced axes stay, with the size 1.
  bool keep_dims = false;

  bool operator==(const MeanParams&) const = default;
};

template <>
struct detail::Definition<MeanParams> : ReductionDefinition<MeanParams, "Mean"> {
  using Types = RealTypes::With<std::int32_t, std::int64_t>;

  static ReduceKind kind(const MeanParams& /*params*/) { return ReduceKind::mean; }
};

/// The mean over some axes: `Reduce` with `ReduceKind::mean`.
template <detail::TypeOf<MeanParams> T, class Context = Cpu>
using Mean = detail::UnaryFunctor<MeanParams, T, Context>;

}  // namespace weft::inline v1

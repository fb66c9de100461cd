#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct MulParams {
  Clamp activation{};

  bool operator==(const MulParams&) const = default;
};

template <>
struct detail::Definition<MulParams> : BinaryMapDefinition<MulParams, "Mul"> {
  static auto element(const MulParams& /*params*/, auto a, auto b) { return wrapping(a) * wrapping(b); }

  static MapPlan plan(const MulParams& params, Infos inputs, const TensorInfo& output) {
    MapPlan plan(inputs, output, params.activation);
    plan.scale_once(multiplier(static_cast<double>(plan.inputs[0].scale) * plan.inputs[1].scale, output));
    return plan;
  }
};

/// `a * b`. The inputs broadcast against each other.
template <detail::TypeOf<MulParams> T, class Context = Cpu>
using Mul = detail::BinaryFunctor<MulParams, T, Context>;

}  // namespace weft::inline v1

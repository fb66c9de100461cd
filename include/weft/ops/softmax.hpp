#pragma once

#include "weft/detail/families/normalize/softmax.hpp"

namespace weft::inline v1 {

struct SoftmaxParams {
  int axis = -1;
  float beta = 1;

  bool operator==(const SoftmaxParams&) const = default;
};

template <>
struct detail::Definition<SoftmaxParams> : SoftmaxDefinition<SoftmaxParams, "Softmax", false> {};

/// `exp(beta * x) / sum(exp(beta * x))` along one axis, in the input's shape. Large logits do not overflow,
/// and a quantised output may have any scale and zero point.
template <detail::TypeOf<SoftmaxParams> T, class Context = Cpu>
using Softmax = detail::UnaryFunctor<SoftmaxParams, T, Context>;

}  // namespace weft::inline v1

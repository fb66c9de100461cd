#pragma once

#include "weft/detail/families/normalize/softmax.hpp"

namespace weft::inline v1 {

struct LogSoftmaxParams {
  int axis = -1;
  float beta = 1;
};

template <>
struct detail::Definition<LogSoftmaxParams> : SoftmaxDefinition<LogSoftmaxParams, "LogSoftmax", true> {};

/// `beta * x - log(sum(exp(beta * x)))` along one axis, in the input's shape.
template <detail::TypeOf<LogSoftmaxParams> T, class Context = Cpu>
using LogSoftmax = detail::UnaryFunctor<LogSoftmaxParams, T, Context>;

}  // namespace weft::inline v1

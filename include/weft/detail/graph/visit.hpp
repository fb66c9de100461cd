#pragma once

#include "weft/graph/layer.hpp"

namespace weft::inline v1::detail {

/// Calls `visit(params)` if a layer or an operation is one of these operators.
template <class... Params, class Holder, class Visit>
void visit_params(const Holder& holder, const Visit& visit) {
  ((holder.template get_if<Params>() != nullptr ? visit(*holder.template get_if<Params>()) : void()), ...);
}

}  // namespace weft::inline v1::detail

#pragma once

#include "weft/graph/layer.hpp"

namespace weft::inline v1::detail {

/// Calls `visit(params)` if a layer or an operation is one of these operators.
template <class... Params, class Holder, class Visit>
void visit_params(const Holder& holder, const Visit& visit) {
  ((holder.template get_if<Params>() != nullptr ? visit(*holder.template get_if<Params>()) : void()), ...);
}

/// Whether a layer is one of these operators, even if its parameters follow from sizes.
template <class... Params>
bool is_any_of(const Layer& layer) {
  return layer.operation && (... || (layer.operation->get_if<Params>() != nullptr));
}

}  // namespace weft::inline v1::detail

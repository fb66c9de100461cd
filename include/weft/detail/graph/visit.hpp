#pragma once

#include "weft/graph/layer.hpp"

namespace weft::inline v1::detail {

/// Calls `visit(params)` if a layer or an operation is one of these operators.
template <class... Params, class Holder, class Visit>
void visit_params(const Holder& holder, const Visit& visit) {
  // The visit may erase the layer, so nothing looks at it afterwards.
  const auto attempt = [&](const auto* params) {
    if (params != nullptr) visit(*params);
    return params != nullptr;
  };
  static_cast<void>((... || attempt(holder.template get_if<Params>())));
}

/// Whether a layer is one of these operators, even if its parameters follow from sizes.
template <class... Params>
bool is_any_of(const Layer& layer) {
  return layer.operation && (... || (layer.operation->get_if<Params>() != nullptr));
}

}  // namespace weft::inline v1::detail

#pragma once

#include "weft/graph/layer.hpp"

namespace weft::inline v1::detail {

/// Calls `visit(params)` if the layer is one of these operators.
template <class... Params, class Visit>
void visit_params(const Layer& layer, const Visit& visit) {
  ((layer.get_if<Params>() != nullptr ? visit(*layer.get_if<Params>()) : void()), ...);
}

}  // namespace weft::inline v1::detail

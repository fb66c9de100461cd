#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <vector>

#include "weft/detail/families/map/chain.hpp"

namespace weft::inline v1::detail {

/// Calls `visit(params)` if the operation is a map or a conversion of the library's.
template <class Visit, class... Params>
void visit_mixed_link(const Operation& operation, const Visit& visit, TypeList<Params...> operators) {
  const auto attempt = [&]<class One>(const One* /*tag*/) {
    if constexpr (ConversionParams<One> || std::same_as<One, CastParams>) {
      if (const One* params = operation.get_if<One>()) visit(*params);
    }
  };
  (attempt(static_cast<const Params*>(nullptr)), ...);
  visit_map(operation, visit, operators);
}

/// Whether a link can read or give such a tensor.
inline bool is_linkable(const TensorInfo& info) {
  constexpr std::array types = data_types(RealTypes{});
  return std::find(types.begin(), types.end(), info.type) != types.end() &&
         !info.quantization.is_per_channel();
}

/// A chain of maps and conversions, in which each link has a type and a quantisation of its own. It gives
/// exactly what its links would give as layers, so those are its reference.
struct MixedChainParams {
  static constexpr int previous = MapChainParams::previous;
  /// The operand that is the link's own `scalar`.
  static constexpr int own_scalar = previous + 1;

  struct Link {
    Operation operation;
    /// Each is the position of an input of the chain, `previous` or `own_scalar`.
    std::vector<int> operands;
    /// Its shape has no meaning.
    TensorInfo result;
    /// A constant of one element, which so takes up none of the chain's few inputs.
    std::shared_ptr<const AnyTensor> scalar;
  };

  std::vector<Link> links{};
};

template <>
struct Definition<MixedChainParams> : Defaults<"MapChain"> {
  using Types = RealTypes;
  static constexpr bool is_fusion = true;
  static constexpr int input_count = variadic;
  static constexpr bool in_place = true;

  /// A scalar with more axes than the inputs adds them to the result.
  static Shape output_shape(const MixedChainParams& params, const Operands& operands) {
    const Shape joint = Definition<MapChainParams>::output_shape({}, operands);
    int rank = joint.rank();
    for (const MixedChainParams::Link& link : params.links) {
      if (link.scalar) rank = std::max(rank, link.scalar->shape().rank());
    }
    Shape shape;
    for (int axis = 0; axis < rank; ++axis) shape.push_back(aligned_extent(joint, axis, rank));
    return shape;
  }

  /// Each link was checked as a layer.
  static void check_types(const MixedChainParams& /*params*/, const Operands& /*operands*/,
                          Infos /*outputs*/) {}
};

}  // namespace weft::inline v1::detail

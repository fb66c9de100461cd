#pragma once

#include <array>
#include <vector>

#include "weft/ops.hpp"

namespace weft::inline v1::detail {

/// Calls `visit(params)` if the operation is one of the library's maps.
template <class Visit, class... Params>
void visit_map(const Operation& operation, const Visit& visit, TypeList<Params...> /*operators*/) {
  const auto attempt = [&]<class One>(const One* /*tag*/) {
    if constexpr (MapParams<One>) {
      if (const One* params = operation.get_if<One>()) visit(*params);
    }
  };
  (attempt(static_cast<const Params*>(nullptr)), ...);
}

/// Whether `visit_map` knows the operation.
inline bool is_map(const Operation& operation) {
  bool found = false;
  visit_map(
      operation, [&](const auto& /*params*/) { found = true; }, MapOperators{});
  return found;
}

/// Maps of floats or halves, applied in turn to up to `max_map_inputs` inputs, which broadcast.
struct MapChainParams {
  /// The operand that is the result of the link before.
  static constexpr int previous = max_map_inputs;

  struct Link {
    Operation operation;
    /// Each is the position of an input of the chain, or `previous`.
    std::vector<int> operands;
  };

  std::vector<Link> links{};
};

template <>
struct Definition<MapChainParams> : Defaults<"MapChain"> {
  using Types = FloatTypes;
  static constexpr bool is_fusion = true;
  static constexpr int input_count = variadic;
  static constexpr bool in_place = true;

  static Shape output_shape(const MapChainParams& /*params*/, const Operands& operands) {
    require(operands.inputs.size() <= max_map_inputs, "found ", operands.inputs.size(),
            " inputs, expected at most ", max_map_inputs);
    return broadcast_shape(require, operands.inputs);
  }

  /// A template, so that only a program that runs it compiles every map's loop.
  template <class Call = ReferenceCall>
  static void reference(const MapChainParams& params, const Call& call) {
    AnyTensor flow;
    for (const MapChainParams::Link& link : params.links) {
      std::vector<AnyConstView> operands;
      for (const int operand : link.operands)
        operands.push_back(operand == MapChainParams::previous ? AnyConstView(flow) : call.inputs[operand]);
      AnyTensor result(call.outputs[0].info());
      const std::array outputs{result.view()};
      const auto run = [&]<class Map>(const Map& map) {
        Definition<Map>::reference(map, {operands, call.weights, outputs});
      };
      visit_map(link.operation, run, MapOperators{});
      flow = std::move(result);
    }
    copy_view(flow, call.outputs[0]);
  }
};

}  // namespace weft::inline v1::detail

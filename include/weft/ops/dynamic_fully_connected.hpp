#pragma once

#include "weft/detail/families/gemm/dynamic.hpp"
#include "weft/ops/fully_connected.hpp"

namespace weft::inline v1 {

struct DynamicFullyConnectedParams {
  FullyConnectedParams layer{};
  /// Whether all the rows share one range, as in ONNX.
  bool whole_tensor = false;
};

template <>
struct detail::Definition<DynamicFullyConnectedParams>
    : DynamicDefinition<DynamicFullyConnectedParams, FullyConnectedParams, "DynamicFullyConnected"> {};

/// `FullyConnected` from floats to floats on 8-bit weights. It quantises each row of its input to 8 bits as
/// it runs, over the range of its values, so that the products are those of integers. With weights from
/// `quantize_weights`, each 32 inputs of a block have a scale of their own.
template <detail::TypeOf<DynamicFullyConnectedParams> T, class Context = Cpu>
using DynamicFullyConnected = detail::WeightedFunctor<DynamicFullyConnectedParams, T, Context>;

}  // namespace weft::inline v1

#pragma once

#include "weft/detail/families/gemm/dynamic.hpp"
#include "weft/ops/conv2d.hpp"

namespace weft::inline v1 {

struct DynamicConv2dParams {
  Conv2dParams layer{};
  /// Whether all the images share one range, as in ONNX.
  bool whole_tensor = false;
};

template <>
struct detail::Definition<DynamicConv2dParams>
    : DynamicDefinition<DynamicConv2dParams, Conv2dParams, "DynamicConv2d"> {};

/// `Conv2d` from floats to floats on 8-bit weights. It quantises each image of its input to 8 bits as it
/// runs, over the range of its values, so that the products are those of integers. The layout is NHWC.
template <detail::TypeOf<DynamicConv2dParams> T, class Context = Cpu>
using DynamicConv2d = detail::WeightedFunctor<DynamicConv2dParams, T, Context>;

}  // namespace weft::inline v1

#include "weft/detail/operator/rules.ipp"
#include "prebuild.hpp"
#include "weft/cpu/custom_map.hpp"
#include "weft/detail/families/depthwise/bottleneck.hpp"
#include "weft/detail/families/map/mixed_chain.hpp"
#include "weft/detail/graph/control_flow.hpp"
#include "weft/detail/graph/sequence.hpp"
#include "weft/detail/graph/shape_operator.hpp"
#include "weft/graph/custom.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltRules<AllOperators>;
template struct PrebuiltRules<TypeList<CustomParams, CustomUnaryParams, CustomBinaryParams>>;
template struct PrebuiltRules<
    TypeList<BottleneckParams, MapChainParams, MixedChainParams, ResidualConv2dParams>>;
template struct PrebuiltRules<TypeList<IfParams, SequenceParams, ShapeParams, WhileParams>>;
}

#include "prebuild.hpp"
#include "weft/cpu/custom_map.hpp"
#include "weft/detail/families/depthwise/bottleneck.hpp"
#include "weft/detail/families/map/chain.hpp"
#include "weft/detail/graph/custom_kernel.ipp"
#include "weft/detail/operator/factory.ipp"
#include "weft/detail/operator/reference_kernel.ipp"
#include "weft/graph/custom.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<Reference, AllOperators>;
template struct PrebuiltKernels<Reference, TypeList<CustomParams, CustomUnaryParams, CustomBinaryParams>>;
template struct PrebuiltKernels<Reference, TypeList<BottleneckParams, MapChainParams, ResidualConv2dParams>>;
template struct PrebuiltKernels<Cpu, TypeList<CustomParams>>;
}

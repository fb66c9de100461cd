#include "prebuild.hpp"
#include "weft/cpu/custom_map.hpp"
#include "weft/detail/opencl/map/chain.hpp"
#include "weft/detail/operator/factory.ipp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<OpenCL, Joined<MapOperators, RareMapOperators>>;
template struct PrebuiltKernels<
    OpenCL, TypeList<CustomUnaryParams, CustomBinaryParams, MapChainParams, MixedChainParams>>;
}

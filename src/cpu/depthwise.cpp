#include "prebuild.hpp"
#include "weft/cpu/depthwise_conv2d.hpp"
#include "weft/detail/cpu/depthwise/bottleneck.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<Cpu, DepthwiseOperators>;
template struct PrebuiltKernels<Cpu, TypeList<BottleneckParams>>;
}

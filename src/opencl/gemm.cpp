// A depthwise layer may run as a product, so these two families share their code.

#include "prebuild.hpp"
#include "weft/detail/opencl/depthwise/bottleneck.hpp"
#include "weft/detail/opencl/gemm/batch_matmul.hpp"
#include "weft/detail/opencl/gemm/dynamic.hpp"
#include "weft/detail/operator/factory.ipp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<OpenCL, GemmOperators>;
template struct PrebuiltKernels<OpenCL, DynamicOperators>;
template struct PrebuiltKernels<OpenCL, DepthwiseOperators>;
template struct PrebuiltKernels<OpenCL, TypeList<BottleneckParams, ResidualConv2dParams>>;
}

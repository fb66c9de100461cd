#include "prebuild.hpp"
#include "weft/detail/opencl/copy/kernel.hpp"
#include "weft/detail/opencl/gather/kernel.hpp"
#include "weft/detail/opencl/image/kernel.hpp"
#include "weft/detail/operator/factory.ipp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<OpenCL, CopyOperators>;
template struct PrebuiltKernels<OpenCL, GatherOperators>;
template struct PrebuiltKernels<OpenCL, ImageOperators>;
}

// The families that share the tree of reductions.

#include "prebuild.hpp"
#include "weft/detail/opencl/normalize/kernel.hpp"
#include "weft/detail/opencl/reduce/kernel.hpp"
#include "weft/detail/opencl/resize/kernel.hpp"
#include "weft/detail/operator/factory.ipp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<OpenCL, ReduceOperators>;
template struct PrebuiltKernels<OpenCL, NormalizeOperators>;
template struct PrebuiltKernels<OpenCL, WindowOperators>;
template struct PrebuiltKernels<OpenCL, ResizeOperators>;
}

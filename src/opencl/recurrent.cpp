#include "prebuild.hpp"
#include "weft/detail/opencl/recurrent/kernel.hpp"
#include "weft/detail/operator/factory.ipp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<OpenCL, RecurrentOperators>;
}

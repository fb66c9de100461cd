#include "prebuild.hpp"
#include "weft/detail/opencl/attention/kernel.hpp"
#include "weft/detail/opencl/attention/rotary.hpp"
#include "weft/detail/operator/factory.ipp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<OpenCL, AttentionOperators>;
}

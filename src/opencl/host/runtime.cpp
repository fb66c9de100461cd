#include "weft/detail/graph/backends/opencl.ipp"
#include "weft/detail/opencl/runtime/context.ipp"
#include "weft/detail/opencl/runtime/launch.ipp"
#include "weft/detail/opencl/runtime/program_cache.ipp"
#include "weft/detail/operator/any_kernel.ipp"
#include "weft/detail/operator/operator.ipp"

template class weft::detail::AnyKernel<weft::OpenCL>;
template class weft::detail::Operator<weft::OpenCL>;
template std::shared_ptr<const weft::Backend> weft::backend(const OpenCL&);

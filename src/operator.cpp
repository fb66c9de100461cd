#include "weft/detail/operator/operator.ipp"
#include "weft/cpu/context.hpp"
#include "weft/detail/cpu/runtime/available_threads.ipp"
#include "weft/detail/cpu/runtime/context.ipp"
#include "weft/detail/cpu/runtime/isa.ipp"
#include "weft/detail/families/gemm/quantize_weights.ipp"
#include "weft/detail/operator/any_kernel.ipp"
#include "weft/detail/operator/validator.ipp"

namespace weft::inline v1::detail {
template class AnyKernel<Cpu>;
template class Operator<Cpu>;
template class AnyKernel<Reference>;
template class Operator<Reference>;
}

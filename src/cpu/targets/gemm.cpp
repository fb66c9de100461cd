// Compiled once for each target, which WEFT_TARGET names.

#include "weft/detail/cpu/gemm/micro_kernels.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {
namespace WEFT_TARGET {
template struct MicroKernels<float>;
template struct MicroKernels<half>;
template struct MicroKernels<std::int16_t>;
template struct MicroKernels<std::uint8_t>;
template struct HybridMicroKernels<float>;
template struct HybridMicroKernels<half>;
template struct DynamicMicroKernels<float>;
}
}

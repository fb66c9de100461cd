// Compiled once for each target, which WEFT_TARGET names.

#include "weft/detail/cpu/gemm/micro_kernels.hpp"

namespace weft::inline v1::detail {
namespace WEFT_FLAGS::WEFT_TARGET {
template struct MicroKernels<float>;
template struct MicroKernels<half>;
template struct MicroKernels<std::int16_t>;
template struct MicroKernels<std::uint8_t>;
}
}

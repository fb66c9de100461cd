// Compiled once for each target, which WEFT_TARGET names.

#include "weft/detail/cpu/depthwise/micro_kernels.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {
namespace WEFT_TARGET {
template DepthwiseRoutine depthwise_routine<float>(Features, const DepthwiseShape&);
template DepthwiseRoutine depthwise_routine<half>(Features, const DepthwiseShape&);
template DepthwiseRoutine depthwise_routine<std::int8_t>(Features, const DepthwiseShape&);
template DepthwiseRoutine depthwise_routine<std::uint8_t>(Features, const DepthwiseShape&);
template DepthwiseRoutine depthwise_routine<std::int16_t>(Features, const DepthwiseShape&);
}
}

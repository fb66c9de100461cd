#pragma once

// The operators that a graph makes by fusing layers.

#include "weft/cpu/context.hpp"
#include "weft/detail/families/depthwise/bottleneck.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/depthwise/bottleneck.hpp"
#include "weft/detail/cpu/gemm/residual_conv2d.hpp"
#endif

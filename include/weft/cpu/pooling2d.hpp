#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/pooling2d.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/window/pooling.hpp"
#endif

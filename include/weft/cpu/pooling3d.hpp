#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/pooling3d.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/window/pooling.hpp"
#endif

#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/quantize.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/conversion.hpp"
#endif

#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/convert_fp32_to_fp16.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/conversion.hpp"
#endif

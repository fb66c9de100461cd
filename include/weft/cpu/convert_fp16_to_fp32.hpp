#pragma once

#include "weft/cpu/kernels/conversion.hpp"
#include "weft/ops/convert_fp16_to_fp32.hpp"

#pragma once

#include "weft/cpu/kernels/conversion.hpp"
#include "weft/ops/convert_fp32_to_fp16.hpp"

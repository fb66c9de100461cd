#pragma once

#include "weft/cpu/kernels/conversion.hpp"
#include "weft/ops/dequantize.hpp"

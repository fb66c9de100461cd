#pragma once

// Elementary functions of `Floats`, for kernels on the vector interface. See math.inc.

#include <cmath>
#include <limits>
#include <numbers>

#include "weft/detail/cpu/targets/vectors.hpp"

#define WEFT_KERNELS "weft/detail/cpu/map/math.inc"
#include "weft/detail/cpu/targets/each.inc"

#pragma once

// Elementary functions of `Floats`, for kernels on the vector interface. See math.inc.

#include <cmath>
#include <limits>
#include <numbers>

#include "weft/cpu/isa/vectors.hpp"

#define WEFT_KERNELS "weft/cpu/kernels/math.inc"
#include "weft/cpu/isa/each.inc"

#pragma once

// The row functions of the maps that are one function from math.inc, for each instruction set.

#include "weft/detail/cpu/map/kernel.hpp"
#include "weft/detail/cpu/map/math.hpp"

#define WEFT_KERNELS "weft/detail/cpu/map/elementary.inc"
#include "weft/detail/cpu/targets/each.inc"

#pragma once

// The row functions of the maps that are one function from math.inc, for each instruction set.

#include "weft/cpu/kernels/map.hpp"
#include "weft/cpu/kernels/math.hpp"

#define WEFT_KERNELS "weft/cpu/kernels/map_elementary.inc"
#include "weft/cpu/isa/each.inc"

#pragma once

#include "weft/cpu/kernels/pooling.hpp"
#include "weft/ops/pooling2d.hpp"

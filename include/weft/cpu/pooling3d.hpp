#pragma once

#include "weft/cpu/kernels/pooling.hpp"
#include "weft/ops/pooling3d.hpp"

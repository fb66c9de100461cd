#pragma once

// The `OpenCL` backend, with every operator.

#include "weft/opencl/context.hpp"
#include "weft/opencl/kernels/recurrent.hpp"
#include "weft/opencl/launch.hpp"

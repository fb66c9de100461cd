#pragma once

// The `OpenCL` backend, with every operator.

#include "weft/opencl/context.hpp"
#include "weft/opencl/kernels/gather.hpp"
== == == =
#include "weft/opencl/kernels/map.hpp"
             >>>>>>> 23a0957(Run the unary and broadcast maps on OpenCL, and test both families)
#include "weft/opencl/kernels/recurrent.hpp"
#include "weft/opencl/kernels/strided_copy.hpp"
#include "weft/opencl/launch.hpp"

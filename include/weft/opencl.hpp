#pragma once

// The `OpenCL` backend, with every operator.

#include "weft/opencl/context.hpp"
#include "weft/opencl/kernels/batch_matmul.hpp"
#include "weft/opencl/kernels/bottleneck.hpp"
#include "weft/opencl/kernels/convolution.hpp"
#include "weft/opencl/kernels/gather.hpp"
#include "weft/opencl/kernels/map.hpp"
#include "weft/opencl/kernels/map_chain.hpp"
#include "weft/opencl/kernels/normalize.hpp"
#include "weft/opencl/kernels/recurrent.hpp"
#include "weft/opencl/kernels/reduce.hpp"
#include "weft/opencl/kernels/resize.hpp"
#include "weft/opencl/kernels/strided_copy.hpp"
#include "weft/opencl/launch.hpp"

#pragma once

// The `OpenCL` backend, with every operator.

#include "weft/detail/opencl/runtime/staging.hpp"
#include "weft/detail/opencl/runtime/state_tensor.hpp"
#include "weft/opencl/context.hpp"
#include "weft/ops.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/opencl/attention/kernel.hpp"
#include "weft/detail/opencl/attention/rotary.hpp"
#include "weft/detail/opencl/copy/kernel.hpp"
#include "weft/detail/opencl/depthwise/bottleneck.hpp"
#include "weft/detail/opencl/gather/kernel.hpp"
#include "weft/detail/opencl/gemm/batch_matmul.hpp"
#include "weft/detail/opencl/gemm/convolution.hpp"
#include "weft/detail/opencl/gemm/dynamic.hpp"
#include "weft/detail/opencl/image/kernel.hpp"
#include "weft/detail/opencl/map/chain.hpp"
#include "weft/detail/opencl/map/kernel.hpp"
#include "weft/detail/opencl/normalize/kernel.hpp"
#include "weft/detail/opencl/recurrent/kernel.hpp"
#include "weft/detail/opencl/reduce/kernel.hpp"
#include "weft/detail/opencl/resize/kernel.hpp"
#endif

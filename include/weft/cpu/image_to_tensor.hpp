#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/image_to_tensor.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/image/kernel.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<ImageToTensorParams, T, Cpu> {
  using Kernel = ImageKernel;
};

}  // namespace weft::inline v1::detail
#endif

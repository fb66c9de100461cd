#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/spectrogram.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/spectrum/spectrogram.hpp"

template <class T>
struct weft::detail::Implementation<weft::SpectrogramParams, T, weft::Cpu> {
  using Kernel = SpectrogramKernel;
};
#endif

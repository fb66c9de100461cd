#pragma once

#include "weft/detail/cpu/gemm/winograd.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<ResidualConv2dParams, T, Cpu> {
  using Kernel = ConvolutionKernel;
  static Kernel make(const Cpu& cpu, const ResidualConv2dParams& params, Weights weights) {
    ConvolutionRoutines routines = conv2d_routines<T>(cpu, weights);
    routines.adder = ResidualAdder::of<T>(features_of(cpu), params.add);
    return {cpu, Definition<Conv2dParams>::form(params.conv, weights[0].shape()), weights, routines};
  }
};

}  // namespace weft::inline v1::detail

#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/constant.hpp"

namespace weft::inline v1::detail {

class ConstantKernel : MoveKernel {
 public:
  ConstantKernel(const Cpu& cpu, const ConstantParams& params, Weights weights)
      : MoveKernel(cpu, params, weights), value_(weights) {}

  using MoveKernel::plan;
  void run(const Call<Cpu>& call) const { MoveKernel::run({value_.views(), call.outputs}); }

 private:
  KeptWeights value_;
};

template <class T>
struct Implementation<ConstantParams, T, Cpu> {
  using Kernel = ConstantKernel;
};

}  // namespace weft::inline v1::detail

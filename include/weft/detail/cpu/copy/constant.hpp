#pragma once

#include "weft/detail/cpu/copy/kernel.hpp"
#include "weft/detail/operator/kept_weights.hpp"
#include "weft/ops/constant.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

class ConstantKernel : MoveKernel {
 public:
  ConstantKernel(const Cpu& cpu, const ConstantParams& params, Weights weights)
      : MoveKernel(cpu, params, weights), value_(weights) {}

  using MoveKernel::plan;
  void run(const Call<Cpu>& call) const { MoveKernel::run({value_.views(), call.outputs}); }

 private:
  KeptWeights value_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#pragma once

#include <memory>

#include "weft/detail/cpu/map/arithmetic.hpp"
#include "weft/ops/batch_normalization.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

class BatchNormalizationKernel {
 public:
  BatchNormalizationKernel(const Cpu& cpu, const BatchNormalizationParams& params, Weights weights)
      : params_(params),
        affine_(std::make_shared<const Op::Affine>(Op::affine(params, weights))),
        engine_(cpu) {}

  void plan(Infos inputs, Infos outputs) {
    engine_.plan(Op::plan(params_, inputs[0], outputs[0]),
                 on_reals_activated(WEFT_FOR_TARGET(engine_.features(), multiply_add_row)));
  }

  void run(const Call<Cpu>& call) const {
    engine_.run({call.inputs[0].data(), affine_->scale.data(), affine_->shift.data()},
                call.outputs[0].data());
  }

 private:
  using Op = Definition<BatchNormalizationParams>;

  BatchNormalizationParams params_;
  std::shared_ptr<const Op::Affine> affine_;
  MapEngine engine_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

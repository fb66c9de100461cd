#pragma once

#include <memory>

#include "weft/detail/cpu/normalize/norms.hpp"
#include "weft/detail/families/normalize/layer.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// The kernel of `LayerNormalization` and of `RmsNormalization`.
template <class Params>
class LayerNormKernel {
  using Op = Definition<Params>;

 public:
  LayerNormKernel(const Cpu& cpu, const Params& params, Weights weights, DataType type)
      : params_(params),
        rule_(std::make_shared<const Standardization>(Op::standardization(params, weights))),
        standardize_(WEFT_FOR_TARGET(features_of(cpu), standardize_steps<Op::centers>)),
        runner_(cpu, type) {}

  void plan(Infos inputs, Infos outputs) {
    lines_ = Op::lines(params_, outputs[0].shape);
    repeats_ = inputs[0].shape != outputs[0].shape;
    runner_.plan(lines_, inputs[0], outputs[0]);
  }

  std::size_t scratch_bytes() const { return runner_.scratch_bytes(); }

  void run(const Call<Cpu>& call) const {
    const auto transform = [this](const LineTile& tile) { standardize_(tile, *rule_); };
    if (!repeats_) return runner_.run(call, transform);
    repeat_along_lines(lines_, call.inputs[0], call.outputs[0]);
    const AnyConstView repeated = call.outputs[0];
    runner_.run({{&repeated, 1}, call.outputs, call.scratch}, transform);
  }

 private:
  Params params_;
  std::shared_ptr<const Standardization> rule_;
  void (*standardize_)(const LineTile&, const Standardization&);
  LineRunner runner_;
  Lines lines_;
  bool repeats_ = false;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

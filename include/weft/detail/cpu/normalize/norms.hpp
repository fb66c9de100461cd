#pragma once

#include <memory>
#include <span>
#include <vector>

#include "weft/detail/cpu/normalize/lines.hpp"
#include "weft/detail/families/normalize/standardization.hpp"
#include "weft/ops/instance_normalization.hpp"
#include "weft/ops/l2_normalization.hpp"

#define WEFT_KERNELS "weft/detail/cpu/normalize/norms.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

class L2Transform {
 public:
  L2Transform(Features features, const L2NormalizationParams& params, Weights /*weights*/)
      : kernel_(WEFT_FOR_TARGET(features, l2_normalize_lines)), epsilon_(params.epsilon) {}

  void operator()(const LineTile& tile) const { kernel_(tile, epsilon_); }

 private:
  void (*kernel_)(const LineTile&, float);
  float epsilon_;
};

class InstanceTransform {
  using Op = Definition<InstanceNormalizationParams>;

 public:
  InstanceTransform(Features features, const InstanceNormalizationParams& params, Weights weights)
      : kernel_(WEFT_FOR_TARGET(features, standardize_lines)),
        rule_(std::make_shared<const Standardization>(Op::standardization(params, weights))) {}

  void operator()(const LineTile& tile) const { kernel_(tile, *rule_); }

 private:
  void (*kernel_)(const LineTile&, const Standardization&);
  std::shared_ptr<const Standardization> rule_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

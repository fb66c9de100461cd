#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "weft/core/tensor.hpp"
#include "weft/detail/operator/definition.hpp"

namespace weft::inline v1::detail {

/// Dense copies of weights, shared by the copies of a kernel.
class KeptWeights {
 public:
  WEFT_NOINLINE explicit KeptWeights(Weights weights) {
    auto tensors = std::make_shared<std::vector<AnyTensor>>();
    for (const AnyConstView& weight : weights)
      views_.push_back(std::as_const(tensors->emplace_back(weight)).view());
    tensors_ = std::move(tensors);
  }

  Weights views() const { return views_; }

 private:
  std::shared_ptr<const std::vector<AnyTensor>> tensors_;
  std::vector<AnyConstView> views_;
};

}  // namespace weft::inline v1::detail

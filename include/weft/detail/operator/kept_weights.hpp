#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "weft/core/tensor.hpp"
#include "weft/detail/operator/definition.hpp"
#include "weft/detail/operator/packing_scope.hpp"

namespace weft::inline v1::detail {

/// Dense copies of weights, shared by the copies of a kernel.
class KeptWeights {
 public:
  WEFT_NOINLINE explicit KeptWeights(Weights weights) {
    for (const AnyConstView& weight : weights) {
      const auto bytes = static_cast<Index>(weight.info().bytes());
      tensors_.push_back(pack_once<AnyTensor>({&weight, 1}, {}, bytes, [&] { return AnyTensor(weight); }));
      views_.push_back(tensors_.back()->view());
    }
  }

  Weights views() const { return views_; }

 private:
  std::vector<std::shared_ptr<const AnyTensor>> tensors_;
  std::vector<AnyConstView> views_;
};

}  // namespace weft::inline v1::detail

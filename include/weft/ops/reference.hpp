#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "weft/ops/common/operator.hpp"

namespace weft::inline v1 {

/// The backend that runs each operator's plain loop on one thread. It defines the results of the others.
/// It is slow, and unlike them it may allocate in any call.
class Reference {
 public:
  static constexpr std::string_view name = "reference";

  template <class T>
  using View = TensorView<T>;

  static const std::shared_ptr<Allocator>& allocator() { return detail::heap_allocator(); }
};

namespace detail {

/// Dense copies of weights, shared by the copies of a kernel.
class KeptWeights {
 public:
  explicit KeptWeights(Weights weights) {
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

template <class Params>
class ReferenceKernel {
 public:
  ReferenceKernel(const Reference& /*backend*/, const Params& params, Weights weights)
      : params_(params), weights_(weights) {}

  void plan(Infos /*inputs*/, Infos /*outputs*/) {}
  void run(const Call<Reference>& call) {
    Definition<Params>::reference(params_, {call.inputs, weights_.views(), call.outputs});
  }

 private:
  Params params_;
  KeptWeights weights_;
};

template <class Params, class T>
struct Implementation<Params, T, Reference> {
  using Kernel = ReferenceKernel<Params>;
};

}  // namespace detail
}  // namespace weft::inline v1

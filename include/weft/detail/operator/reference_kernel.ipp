#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "weft/detail/operator/kept_weights.hpp"
#include "weft/detail/operator/operator.hpp"
#include "weft/ops/reference.hpp"

namespace weft::inline v1::detail {

/// Runs an operator's plain loop.
class ReferenceKernel {
 public:
  template <class Params>
  ReferenceKernel(const Reference& /*context*/, const Params& params, Weights weights)
      : operation_(params),
        weights_(weights),
        loop_([](const Operation& operation, const ReferenceCall& call) {
          Definition<Params>::reference(*operation.get_if<Params>(), call);
        }) {}

  void plan(Infos /*inputs*/, Infos /*outputs*/) {}

  void run(const Call<Reference>& call) { loop_(operation_, {call.inputs, weights_.views(), call.outputs}); }

 private:
  Operation operation_;
  KeptWeights weights_;
  void (*loop_)(const Operation&, const ReferenceCall&);
};

template <class Params, class T>
struct Implementation<Params, T, Reference> {
  using Kernel = ReferenceKernel;
};

}  // namespace weft::inline v1::detail

#pragma once

#include <string_view>
#include <utility>

#include "weft/graph/custom.hpp"
#include "weft/ops/common/functor.hpp"
#include "weft/ops/reference.hpp"

namespace weft::inline v1::detail {

template <class Context>
class CustomKernel {
 public:
  CustomKernel(const Context& /*context*/, CustomParams params, Weights /*weights*/)
      : params_(std::move(params)) {}

  void plan(Infos /*inputs*/, Infos /*outputs*/) {}
  void run(const Call<Context>& call) { params_.run(call.inputs, call.outputs[0]); }
  std::string_view variant() const { return params_.name; }

 private:
  CustomParams params_;
};

template <class T>
struct Implementation<CustomParams, T, Reference> {
  using Kernel = CustomKernel<Reference>;
};

template <class T>
struct Implementation<CustomParams, T, Cpu> {
  using Kernel = CustomKernel<Cpu>;
};

}  // namespace weft::inline v1::detail

#pragma once

#include <memory>
#include <vector>

#include "weft/core/tensor.hpp"
#include "weft/detail/operator/factory.hpp"
#include "weft/detail/operator/host_staging.hpp"
#include "weft/detail/operator/validator.hpp"

namespace weft::inline v1::detail {

/// An operator on a backend, with its types erased: the body of every functor. It validates, plans again when
/// the tensors change, stages the views that a kernel cannot take, and owns the scratch.
template <class Context>
class Operator {
 public:
  using Inputs = std::span<const InputOf<Context>>;
  using Outputs = std::span<const OutputOf<Context>>;

  Operator(const Context& context, const Operation& operation, DataType type, Weights weights,
           KernelFactory<Context> factory);

  /// Shares the packed weights, and starts without a plan.
  Operator(const Operator& other);
  Operator(Operator&& other) noexcept;
  Operator& operator=(Operator&& other) noexcept;
  Operator& operator=(const Operator& other) { return *this = Operator(other); }
  ~Operator();

  const Context& context() const { return context_; }
  const Operation& operation() const { return operation_; }
  std::string_view variant() const { return kernel_->variant(); }

  Shape output_shape(Infos inputs, int index = 0) const {
    return Validator(operation_).output_shape({inputs, weights_}, index);
  }

  /// Validates and plans, and allocates all that a call on such tensors needs.
  void prepare(Infos inputs, Infos outputs);

  /// Runs on any views.
  void operator()(Inputs inputs, Outputs outputs);

 private:
  void plan_recorded();

  Context context_;
  Operation operation_;
  DataType type_;
  std::vector<TensorInfo> weights_;
  std::unique_ptr<AnyKernel<Context>> kernel_;

  std::vector<TensorInfo> inputs_;
  std::vector<TensorInfo> outputs_;
  Buffer scratch_;
  HostStaging staging_;
  /// Whether a call on `inputs_` and `outputs_` can run at once.
  bool planned_ = false;
};

template <Defined Params, class Context>
Operator<Context> make_operator(const Context& context, const Params& params, DataType type,
                                Weights weights = {}) {
  return {context, params, type, weights, find_factory<Params, Context>(type)};
}

}  // namespace weft::inline v1::detail

#if WEFT_HEADER_ONLY
#include "weft/detail/operator/operator.ipp"
#endif

#pragma once

#include <vector>

#include "weft/detail/operator/kernel.hpp"
#include "weft/ops/common/layer_kernel.hpp"
#include "weft/ops/common/operation.hpp"
#include "weft/profile/span.hpp"

namespace weft::inline v1::detail {

template <class Context>
class AnyKernel;

/// Makes the kernel of an operation from validated, dense weights. The caller owns it.
template <class Context>
using KernelFactory = AnyKernel<Context>* (*)(const Context&, const Operation&, Weights, DataType);

/// Gives a backend's own view of a tensor. A backend with a device specialises it.
template <class Context>
struct HandleView {
  static AnyView of(const Context& /*context*/, const TensorHandle& handle) { return handle.host_view(); }
};

/// The row of the timing summary for a backend's own work.
template <class Context>
inline constexpr SpanLayer span_layer_of = HostContext<Context> ? SpanLayer::cpu : SpanLayer::driver;

/// A kernel of any operator. A network runs it as a `LayerKernel`, and a functor does too, once it has aimed
/// it at the tensors of a call. Either way one virtual call leads to the kernel class.
template <class Context>
class AnyKernel : public LayerKernel {
 public:
  /// Checks the weights, and packs them. They may be strided.
  static std::unique_ptr<AnyKernel> make(const Context& context, const Operation& operation, DataType type,
                                         Weights weights, KernelFactory<Context> factory);

  ~AnyKernel() override;

  std::size_t plan(Infos inputs, Infos outputs) final;
  void bind(std::span<const TensorHandle> inputs, std::span<const TensorHandle> outputs,
            std::byte* scratch) final;

  void run_ahead_of(Relay& relay) final;

  /// In place of `bind`, for a caller whose views last through the run.
  void aim(const Call<Context>& call) { call_ = call; }

 protected:
  AnyKernel(const Context& context, std::string_view name);
  /// The copy has no plan.
  AnyKernel(const AnyKernel& other);

  virtual std::size_t plan_kernel(Infos inputs, Infos outputs) = 0;

  const Context& context() const { return context_; }

  Call<Context> call_;
  /// Whether any output has an element.
  bool has_work_ = false;

 private:
  Context context_;
  std::string_view name_;
  std::vector<InputOf<Context>> inputs_;
  std::vector<OutputOf<Context>> outputs_;
};

}  // namespace weft::inline v1::detail

#if WEFT_HEADER_ONLY
#include "weft/detail/operator/any_kernel.ipp"
#endif

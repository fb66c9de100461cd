#pragma once

#include <concepts>
#include <memory>
#include <type_traits>

#include "weft/detail/operator/any_kernel.hpp"
#include "weft/detail/operator/factory.hpp"

namespace weft::inline v1::detail {

/// Gives a kernel class the interface of all kernels.
template <class Kernel, class Context>
class KernelHolder final : public AnyKernel<Context> {
 public:
  KernelHolder(const KernelHolder&) = default;

  template <class Make>
  KernelHolder(const Context& context, std::string_view name, const Make& make)
      : AnyKernel<Context>(context, name), kernel_(make()) {}

  WEFT_COLD ~KernelHolder() override = default;

  WEFT_COLD std::unique_ptr<LayerKernel> clone() const override {
    return std::unique_ptr<LayerKernel>(new KernelHolder(*this));
  }

  void run() override {
    const RunMode<Context> mode(this->context());
    if (this->has_work_) kernel_.run(this->call_);
  }

  std::string_view variant() const override {
    if constexpr (requires { kernel_.variant(); }) return kernel_.variant();
    return {};
  }

  bool takes_output_pitch() const override {
    if constexpr (requires { kernel_.takes_output_pitch(); }) return kernel_.takes_output_pitch();
    return false;
  }

  void set_output_pitch([[maybe_unused]] Index pitch) override {
    if constexpr (requires { kernel_.set_output_pitch(pitch); }) kernel_.set_output_pitch(pitch);
  }

  bool skips_placed_inputs() const override {
    return requires { Kernel::skips_placed_inputs; };
  }

  bool can_merge([[maybe_unused]] const Merger& merger) const override {
    if constexpr (Merges<Kernel>) return kernel_.can_merge(merger);
    return false;
  }

  void merge([[maybe_unused]] const Merger* merger) override {
    if constexpr (Merges<Kernel>) kernel_.merge(merger);
  }

  IndexRange pieces_within([[maybe_unused]] IndexRange elements) const override {
    if constexpr (has_pieces) return this->has_work_ ? kernel_.pieces_within(elements) : IndexRange{};
    return {};
  }

  void run_pieces([[maybe_unused]] IndexRange pieces, [[maybe_unused]] int worker) override {
    if constexpr (has_pieces) {
      const RunMode<Context> mode(this->context());
      kernel_.run_pieces(this->call_, pieces, worker);
    }
  }

 private:
  static constexpr bool has_pieces = HasPieces<Kernel>;

  std::size_t plan_kernel(Infos inputs, Infos outputs) override {
    kernel_.plan(inputs, outputs);
    if constexpr (requires { kernel_.scratch_bytes(); }) return kernel_.scratch_bytes();
    return 0;
  }

  Kernel kernel_;
};

/// Stands for an implementation with no `make`, so that types which share a kernel class share a factory too.
template <class Class>
struct Constructing {
  using Kernel = Class;
};

template <class Maker, class Params, class Context>
AnyKernel<Context>* create_kernel(const Context& context, const Operation& operation, Weights weights,
                                  DataType type) {
  using Kernel = typename Maker::Kernel;
  const Params& params = *operation.get_if<Params>();
  return new KernelHolder<Kernel, Context>(context, operation.name(), [&] {
    if constexpr (requires { Maker::make; }) {
      return Maker::make(context, params, weights);
    } else {
      return construct_kernel<Kernel>(context, params, weights, type);
    }
  });
}

template <class Chosen>
concept MakesItsKernel = requires {
  Chosen::make;
};

template <class Chosen>
concept TakesBlocks = requires {
  typename Chosen::OnBlocks;
};

template <class Chosen>
using MakerOf = std::conditional_t<MakesItsKernel<Chosen>, Chosen, Constructing<typename Chosen::Kernel>>;

template <class Chosen, class Params, class Context>
AnyKernel<Context>* create_for_weights(const Context& context, const Operation& operation, Weights weights,
                                       DataType type) {
  const KernelFactory<Context> create =
      weights[0].quantization().has_blocks()
          ? create_kernel<MakerOf<typename Chosen::OnBlocks>, Params, Context>
          : create_kernel<MakerOf<Chosen>, Params, Context>;
  return create(context, operation, weights, type);
}

template <class Params, class T, class Context, class Flags>
KernelFactory<Context> kernel_factory() {
  using Chosen = Implementation<Params, T, Context>;
  if constexpr (OneOf<T, FloatTypes> && TakesBlocks<Chosen>) {
    return create_for_weights<Chosen, Params, Context>;
  } else if constexpr (requires { typename Chosen::Kernel; }) {
    return create_kernel<MakerOf<Chosen>, Params, Context>;
  } else {
    static_assert(Definition<Params>::is_fusion, "include the operator's header for this backend");
    return nullptr;
  }
}

}  // namespace weft::inline v1::detail

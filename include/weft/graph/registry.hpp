#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/graph/backend.hpp"
#include "weft/graph/custom.hpp"
#include "weft/ops.hpp"
#include "weft/ops/fused/bottleneck.hpp"
#include "weft/ops/fused/map_chain.hpp"
#include "weft/ops/fused/residual_conv2d.hpp"

namespace weft::inline v1 {
namespace detail {

template <class Context>
class RegistryBackend;

/// Whether a context has a kernel for an operator that not every context has.
template <class Params, class T, class Context>
concept Implemented = requires {
  typename Implementation<Params, T, Context>::Kernel;
};

}  // namespace detail

/// The operators and types that a backend runs. Only what is added is compiled into the program:
///
///     weft::Registry<weft::Cpu> registry;
///     registry.add<weft::Conv2dParams, float>().add<weft::SoftmaxParams>();
///     weft::compile(graph, {weft::backend(cpu, registry)});
///
/// Reshape moves no data in a network, and needs no entry. A host context always runs `CustomParams`.
template <class Context>
class Registry {
 public:
  Registry() {
    if constexpr (detail::HostBackend<Context>) {
      for (const DataType type : detail::data_types(detail::AllTypes{})) {
        add_kernel<CustomParams, detail::CustomKernel<Context>>(type);
      }
    }
  }

  /// Adds an operator for these types of its first input, or for all that it takes.
  template <detail::Defined Params, class... Elements>
  requires(detail::TypeOf<Elements, Params>&&...) Registry& add() {
    if constexpr (sizeof...(Elements) == 0) {
      add_types<Params>(typename detail::Definition<Params>::Types{});
    } else {
      add_types<Params>(detail::TypeList<Elements...>{});
    }
    return *this;
  }

  /// Adds every operator of the library, for all its types.
  Registry& add_all() {
    add_operators(detail::AllOperators{});
    return *this;
  }

  /// Lets the optimiser join convolutions with their neighbours, and chain elementwise layers, for these
  /// types or for all, as far as the context has kernels for that. The CPU's are in <weft/cpu/fused.hpp>.
  template <class... Elements>
  Registry& add_fusions() {
    using Chosen =
        std::conditional_t<sizeof...(Elements) == 0, detail::FusedTypes, detail::TypeList<Elements...>>;
    Chosen::for_each([this]<class T>(T) {
      this->template add_if_implemented<detail::ResidualConv2dParams, T>();
      this->template add_if_implemented<detail::BottleneckParams, T>();
      this->template add_if_implemented<detail::MapChainParams, T>();
    });
    return *this;
  }

 private:
  friend detail::RegistryBackend<Context>;

  struct Entry {
    const detail::Rules* rules;
    DataType type;
    detail::KernelFactory<Context> factory;
  };

  template <class... Params>
  void add_operators(detail::TypeList<Params...> /*operators*/) {
    (add<Params>(), ...);
  }

  template <class Params, class... Elements>
  void add_types(detail::TypeList<Elements...> /*types*/) {
    (add_kernel<Params, typename detail::Implementation<Params, Elements, Context>::Kernel>(
         data_type_of<Elements>),
     ...);
  }

  template <class Params, class T>
  void add_if_implemented() {
    if constexpr (detail::TypeOf<T, Params> && detail::Implemented<Params, T, Context>) add<Params, T>();
  }

  template <class Params, class Kernel>
  void add_kernel(DataType type) {
    append(detail::RulesOf<Params>::rules, type, detail::make_kernel<Kernel, Params, Context>);
  }

  WEFT_NOINLINE void append(const detail::Rules& rules, DataType type,
                            detail::KernelFactory<Context> factory) {
    entries_.push_back({&rules, type, factory});
  }

  /// Null if there is none.
  detail::KernelFactory<Context> find(const LayerSignature& layer) const {
    const detail::Rules* const rules = &detail::Validator(layer.operation).rules();
    const DataType type = layer.type();
    for (const Entry& entry : entries_) {
      if (entry.rules == rules && entry.type == type) return entry.factory;
    }
    return nullptr;
  }

  std::vector<Entry> entries_;
};

namespace detail {

/// Gives, as `view(context, handle)`, a context's own view of a tensor. A context with a device specialises
/// it.
template <class Context>
struct HandleViews {
  static AnyView view(const Context& /*context*/, const TensorHandle& handle) { return handle.host_view(); }
};

/// The same `Operator` that a functor wraps, with its views built ahead of the runs.
template <class Context>
class OperatorKernel final : public LayerKernel {
 public:
  explicit OperatorKernel(Operator<Context> op) : operator_(std::move(op)) {}

  std::unique_ptr<LayerKernel> clone() const override { return std::make_unique<OperatorKernel>(operator_); }
  std::size_t plan(Infos inputs, Infos outputs) override { return operator_.plan(inputs, outputs); }
  void run() override { operator_.run(call_); }
  std::string_view variant() const override { return operator_.variant(); }

  void bind(std::span<const TensorHandle> inputs, std::span<const TensorHandle> outputs,
            std::byte* scratch) override {
    make_views(inputs, inputs_);
    make_views(outputs, outputs_);
    call_ = {inputs_, outputs_, scratch};
  }

 private:
  void make_views(std::span<const TensorHandle> handles, auto& views) const {
    views.clear();
    for (const TensorHandle& handle : handles)
      views.push_back(HandleViews<Context>::view(operator_.backend(), handle));
  }

  Call<Context> call_;
  Operator<Context> operator_;
  std::vector<InputOf<Context>> inputs_;
  std::vector<OutputOf<Context>> outputs_;
};

/// The backend of one of the library's contexts.
template <class Context>
class RegistryBackend final : public Backend {
 public:
  RegistryBackend(Context context, Registry<Context> registry, std::string description,
                  std::shared_ptr<const Device> device = nullptr)
      : context_(std::move(context)),
        registry_(std::move(registry)),
        description_(std::move(description)),
        device_(std::move(device)) {}

  std::string_view name() const override { return Context::name; }
  std::string description() const override { return description_; }
  std::shared_ptr<const Device> device() const override { return device_; }

  std::shared_ptr<Allocator> allocator() const override {
    if constexpr (HostBackend<Context>) return context_.allocator();
    return heap_allocator();
  }

  Support supports(const LayerSignature& layer) const override {
    if (registry_.find(layer) != nullptr) return {};
    return Support::refused(text(layer.operation.name(), " on ", layer.type(), " is not registered"));
  }

  std::unique_ptr<LayerKernel> make_kernel(const LayerSignature& layer, Weights weights,
                                           const CompileOptions& /*options*/) const override {
    const Support support = supports(layer);
    require<Unsupported>(support.supported, name(), ": ", support.reason);
    return std::make_unique<OperatorKernel<Context>>(
        Operator<Context>(context_, layer.operation, layer.type(), weights, registry_.find(layer)));
  }

 private:
  Context context_;
  Registry<Context> registry_;
  std::string description_;
  std::shared_ptr<const Device> device_;
};

}  // namespace detail
}  // namespace weft::inline v1

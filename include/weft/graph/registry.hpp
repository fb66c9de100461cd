#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/families/depthwise/bottleneck.hpp"
#include "weft/detail/families/gemm/residual_conv2d.hpp"
#include "weft/detail/families/map/chain.hpp"
#include "weft/graph/backend.hpp"
#include "weft/graph/custom.hpp"
#include "weft/ops.hpp"

namespace weft::inline v1 {
namespace detail {

template <class Context>
class RegistryBackend;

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
    if constexpr (detail::HostContext<Context>) add<CustomParams>();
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

  /// Adds every operator of the library that the context runs, for all its types.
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
      this->template add_if_taken<detail::ResidualConv2dParams, T>();
      this->template add_if_taken<detail::BottleneckParams, T>();
      this->template add_if_taken<detail::MapChainParams, T>();
    });
    return *this;
  }

 private:
  friend detail::RegistryBackend<Context>;

  struct Entry {
    detail::OperatorTag tag;
    DataType type;
    detail::KernelFactory<Context> factory;
  };

  template <class... Params>
  void add_operators(detail::TypeList<Params...> /*operators*/) {
    (add<Params>(), ...);
  }

  template <class Params, class... Elements>
  void add_types(detail::TypeList<Elements...> /*types*/) {
    if constexpr (detail::ContextFor<Context, Params>) {
      (append(detail::tag_of<Params>, data_type_of<Elements>,
              detail::kernel_factory<Params, Elements, Context>()),
       ...);
    }
  }

  template <class Params, class T>
  void add_if_taken() {
    if constexpr (detail::TypeOf<T, Params>) add<Params, T>();
  }

  WEFT_NOINLINE void append(detail::OperatorTag tag, DataType type, detail::KernelFactory<Context> factory) {
    if (factory != nullptr) entries_.push_back({tag, type, factory});
  }

  std::vector<Entry> entries_;
};

}  // namespace weft::inline v1

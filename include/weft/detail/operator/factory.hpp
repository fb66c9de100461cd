#pragma once

#include "weft/detail/core/flags.hpp"
#include "weft/detail/operator/any_kernel.hpp"
#include "weft/ops/common/operation.hpp"

namespace weft::inline v1::detail {

/// The factory of an operator's `Implementation`. It is null for a fusion that the backend lacks.
/// Header-only, each set of compiler flags has a factory of its own, as it has kernels of its own.
template <class Params, class T, class Context, class Flags = KernelFlags>
KernelFactory<Context> kernel_factory();

/// The factory for a type known only at run time, which takes in the kernel of every type. It is null for a
/// type that the operator does not take, and for a `host_only` operator on a device.
template <Defined Params, class Context>
KernelFactory<Context> find_factory([[maybe_unused]] DataType type) {
  KernelFactory<Context> factory = nullptr;
  if constexpr (ContextFor<Context, Params>) {
    Definition<Params>::Types::for_each([&]<class T>(T) {
      if (type == data_type_of<T>) factory = kernel_factory<Params, T, Context>();
    });
  }
  return factory;
}

}  // namespace weft::inline v1::detail

#if WEFT_WITH_KERNELS
#include "weft/detail/operator/factory.ipp"
#endif

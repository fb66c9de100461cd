#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "weft/ops/common/definition.hpp"

namespace weft::inline v1::detail {

template <class Backend>
using InputOf = typename Backend::template View<const void>;

template <class Backend>
using OutputOf = typename Backend::template View<void>;

/// The tensors of one run of a kernel: dense, and exactly as last planned.
template <class Backend>
struct Call {
  std::span<const InputOf<Backend>> inputs;
  std::span<const OutputOf<Backend>> outputs;
  /// `scratch_bytes()` of host memory on a cache line. Its content does not last from run to run.
  std::byte* scratch = nullptr;
};

/// Names, as `Kernel`, the class that runs an operator on a backend for activations of type `T`. A backend
/// specialises it for an operator or a family; several types may share one class. That class is copyable
/// and has:
///
///     Kernel(const Backend&, const Params&, Weights);    // packs; a `DataType` may follow, for T
///     void plan(Infos inputs, Infos outputs);            // validated; some output is not empty
///     void run(const Call<Backend>&);
///     std::size_t scratch_bytes() const;                 // optional: of the current plan
///     std::string_view variant() const;                  // optional: for profiles
///
/// Copies share the packed weights and are planned anew. Planning again for the same or smaller shapes
/// allocates nothing, and `run` never does.
template <class Params, class T, class Backend>
struct Implementation;

/// A kernel of any operator.
template <class Backend>
class AnyKernel {
 public:
  virtual ~AnyKernel() = default;

  virtual std::unique_ptr<AnyKernel> clone() const = 0;
  /// Returns the bytes of scratch that `run` needs.
  virtual std::size_t plan(Infos inputs, Infos outputs) = 0;
  virtual void run(const Call<Backend>& call) = 0;
  virtual std::string_view variant() const = 0;
};

/// Constructs a kernel class, with the activations' type if it asks for it.
template <class Kernel, class Backend, class Params>
Kernel construct_kernel(const Backend& backend, const Params& params, Weights weights,
                        [[maybe_unused]] DataType type) {
  if constexpr (std::constructible_from<Kernel, const Backend&, const Params&, Weights, DataType>) {
    return Kernel(backend, params, weights, type);
  } else {
    return Kernel(backend, params, weights);
  }
}

template <class Kernel, class Backend>
class KernelHolder final : public AnyKernel<Backend> {
 public:
  template <class Params>
  KernelHolder(const Backend& backend, const Params& params, Weights weights, DataType type)
      : kernel_(construct_kernel<Kernel>(backend, params, weights, type)) {}

  std::unique_ptr<AnyKernel<Backend>> clone() const override {
    return std::unique_ptr<AnyKernel<Backend>>(new KernelHolder(*this));
  }

  std::size_t plan(Infos inputs, Infos outputs) override {
    kernel_.plan(inputs, outputs);
    if constexpr (requires { kernel_.scratch_bytes(); }) return kernel_.scratch_bytes();
    return 0;
  }

  void run(const Call<Backend>& call) override { kernel_.run(call); }

  std::string_view variant() const override {
    if constexpr (requires { kernel_.variant(); }) return kernel_.variant();
    return {};
  }

 private:
  Kernel kernel_;
};

}  // namespace weft::inline v1::detail

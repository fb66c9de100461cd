#pragma once

#include <array>
#include <initializer_list>

#include "weft/ops/common/operator.hpp"

namespace weft::inline v1 {

class Cpu;

namespace detail {

/// What every public functor is made of. `T` is the type of its first tensor.
template <class Params, class T, class Backend>
class Functor {
 public:
  const Params& params() const { return *erased_.operation().template get_if<Params>(); }

 protected:
  template <class U>
  using View = typename Backend::template View<U>;

  Functor(const Backend& backend, const Params& params, std::initializer_list<AnyConstView> weights = {})
      : Functor(backend, params, Weights(weights.begin(), weights.size())) {}

  Functor(const Backend& backend, const Params& params, Weights weights)
      : erased_(backend, params, data_type_of<T>, weights, kernel_factory<Params, T, Backend>) {}

  Operator<Backend>& erased() { return erased_; }
  const Operator<Backend>& erased() const { return erased_; }

 private:
  Operator<Backend> erased_;
};

/// A functor with one output and a fixed list of inputs, of the types `First, Rest...`.
template <class Params, class Backend, class Out, class First, class... Rest>
class BasicFunctor : public Functor<Params, First, Backend> {
  using Base = Functor<Params, First, Backend>;

  template <class U>
  using View = typename Backend::template View<U>;

  /// `Argument`, once for each further input.
  template <class Argument, class>
  using Each = Argument;

 public:
  explicit BasicFunctor(const Backend& backend,
                        const Params& params = {}) requires(Definition<Params>::weight_count == 0)
      : Base(backend, params) {}

  /// The shape of the output for inputs of these shapes.
  Shape output_shape(const Shape& first, const Each<Shape, Rest>&... rest) const {
    return this->erased().output_shape(
        std::array{TensorInfo{data_type_of<First>, first}, TensorInfo{data_type_of<Rest>, rest}...});
  }

  /// Plans ahead of the first call, for tensors with these `info()`s.
  void prepare(const TensorInfo& first, const Each<TensorInfo, Rest>&... rest, const TensorInfo& output) {
    this->erased().prepare(std::array{first, rest...}, std::array{output});
  }

  /// Plans ahead of the first call, for tensors like these. Their elements are not touched.
  void prepare(const View<const First>& first, const View<const Rest>&... rest, const View<Out>& output) {
    prepare(first.info(), rest.info()..., output.info());
  }

  void operator()(const View<const First>& first, const View<const Rest>&... rest, const View<Out>& output) {
    this->erased()(std::array<InputOf<Backend>, 1 + sizeof...(Rest)>{first, rest...},
                   std::array<OutputOf<Backend>, 1>{output});
  }

 protected:
  BasicFunctor(const Backend& backend, const Params& params, std::initializer_list<AnyConstView> weights)
      : Base(backend, params, weights) {}
};

/// `op(input, output)`.
template <class Params, class T, class Backend, class Out = T>
using UnaryFunctor = BasicFunctor<Params, Backend, Out, T>;

/// `op(left, right, output)`.
template <class Params, class T, class Backend, class Out = T, class Right = T>
using BinaryFunctor = BasicFunctor<Params, Backend, Out, T, Right>;

/// `op(input, output)`, made from weights and an optional bias.
template <class Params, class T, class Backend>
class WeightedFunctor : public UnaryFunctor<Params, T, Backend> {
 public:
  /// Validates and packs. The caller may then free the weights and the bias.
  WeightedFunctor(const Backend& backend, const Params& params, const AnyConstView& weights,
                  const AnyConstView& bias = {})
      : UnaryFunctor<Params, T, Backend>(backend, params, {weights, bias}) {}
};

}  // namespace detail
}  // namespace weft::inline v1

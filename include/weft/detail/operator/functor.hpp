#pragma once

#include <array>
#include <initializer_list>

#include "weft/detail/operator/operator.hpp"
#include "weft/ops/common/functor.hpp"

namespace weft::inline v1::detail {

/// What every public functor is made of. `T` is the type of its first tensor. The constructors are always
/// inlined, so that a file gets the kernels that were compiled with its own flags.
template <class Params, class T, class Context>
class Functor {
  static_assert(ContextFor<Context, Params>, "this operator runs on Cpu and Reference only");

 public:
  const Params& params() const { return *erased_.operation().template get_if<Params>(); }

 protected:
  template <class U>
  using View = typename Context::template View<U>;

  WEFT_INLINE Functor(const Context& context, const Params& params,
                      std::initializer_list<AnyConstView> weights = {})
      : Functor(context, params, Weights(weights.begin(), weights.size())) {}

  WEFT_INLINE Functor(const Context& context, const Params& params, Weights weights)
      : erased_(context, params, data_type_of<T>, weights, kernel_factory<Params, T, Context>()) {}

  Operator<Context>& erased() { return erased_; }
  const Operator<Context>& erased() const { return erased_; }

 private:
  Operator<Context> erased_;
};

/// A functor with one output and a fixed list of inputs, of the types `First, Rest...`.
template <class Params, class Context, class Out, class First, class... Rest>
class BasicFunctor : public Functor<Params, First, Context> {
  using Base = Functor<Params, First, Context>;

  template <class U>
  using View = typename Context::template View<U>;

  /// `Argument`, once for each further input.
  template <class Argument, class>
  using Each = Argument;

 public:
  WEFT_INLINE explicit BasicFunctor(const Context& context,
                                    const Params& params = {}) requires(Definition<Params>::weight_count == 0)
      : Base(context, params) {}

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
    this->erased()(std::array<InputOf<Context>, 1 + sizeof...(Rest)>{first, rest...},
                   std::array<OutputOf<Context>, 1>{output});
  }

 protected:
  WEFT_INLINE BasicFunctor(const Context& context, const Params& params,
                           std::initializer_list<AnyConstView> weights)
      : Base(context, params, weights) {}
};

/// `op(input, output)`.
template <class Params, class T, class Context, class Out = T>
using UnaryFunctor = BasicFunctor<Params, Context, Out, T>;

/// `op(left, right, output)`.
template <class Params, class T, class Context, class Out = T, class Right = T>
using BinaryFunctor = BasicFunctor<Params, Context, Out, T, Right>;

/// `op(input, output)`, made from weights and an optional bias.
template <class Params, class T, class Context>
class WeightedFunctor : public UnaryFunctor<Params, T, Context> {
 public:
  /// Validates and packs. The caller may then free the weights and the bias.
  WEFT_INLINE WeightedFunctor(const Context& context, const Params& params, const AnyConstView& weights,
                              const AnyConstView& bias = {})
      : UnaryFunctor<Params, T, Context>(context, params, {weights, bias}) {}
};

}  // namespace weft::inline v1::detail

#pragma once

#include <array>

#include "weft/detail/operator/host_only.hpp"

namespace weft::inline v1::detail {

/// A functor with two outputs, of the types `Found` and `Extra`, and inputs of the types `First, Rest...`.
template <class Params, class Context, class Found, class Extra, class First, class... Rest>
class SearchFunctor : public Functor<Params, First, Context> {
  /// `Argument`, once for each further input.
  template <class Argument, class>
  using Each = Argument;

 public:
  WEFT_INLINE explicit SearchFunctor(const Context& context, const Params& params = {})
      : Functor<Params, First, Context>(context, params) {}

  /// The shape of the first output, or with the index 1 that of the second.
  Shape output_shape(const Shape& first, const Each<Shape, Rest>&... rest, int index = 0) const {
    Definition<Params>::require(index == 0 || index == 1, "the output's index is ", index,
                                ", expected 0 or 1");
    return this->erased().output_shape(
        std::array{TensorInfo{data_type_of<First>, first}, TensorInfo{data_type_of<Rest>, rest}...}, index);
  }

  /// Plans ahead of the first call, for tensors with these `info()`s.
  void prepare(const TensorInfo& first, const Each<TensorInfo, Rest>&... rest, const TensorInfo& found,
               const TensorInfo& extra) {
    this->erased().prepare(std::array{first, rest...}, std::array{found, extra});
  }

  void operator()(const TensorView<const First>& first, const TensorView<const Rest>&... rest,
                  const TensorView<Found>& found, const TensorView<Extra>& extra) {
    this->erased()(std::array<AnyConstView, 1 + sizeof...(Rest)>{first, rest...},
                   std::array<AnyView, 2>{found, extra});
  }
};

}  // namespace weft::inline v1::detail

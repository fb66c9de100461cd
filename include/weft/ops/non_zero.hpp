#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "weft/detail/families/copy/definition.hpp"
#include "weft/detail/families/search/functor.hpp"
#include "weft/detail/operator/elements.hpp"

namespace weft::inline v1 {

struct NonZeroParams {};

template <>
struct detail::Definition<NonZeroParams> : HostDefinition<"NonZero"> {
  using Types = AllTypes;

  static int output_count(const NonZeroParams& /*params*/) { return 2; }

  static Shape output_shape(const NonZeroParams& /*params*/, const Operands& operands, int index) {
    const Shape& input = operands.inputs[0].shape;
    return index == 0 ? Shape{input.size(), input.rank()} : Shape{1};
  }

  static DataType output_type(const NonZeroParams& /*params*/, const Operands& /*operands*/, int index) {
    return index == 0 ? DataType::int64 : DataType::int32;
  }

  static void check_types(const NonZeroParams& /*params*/, const Operands& /*operands*/, Infos outputs) {
    check_plain(outputs[0], "the index tensor", DataType::int64);
    check_plain(outputs[1], "the count", DataType::int32);
  }

  static void reference(const NonZeroParams& /*params*/, const ReferenceCall& call) {
    const Shape& shape = call.inputs[0].shape();
    const std::vector<double> stored =
        centered_values<double>(AnyConstView(call.inputs[0].data(), {call.inputs[0].type(), shape}));
    auto* const rows = data_as<Index>(call.outputs[0]);
    std::fill_n(rows, call.outputs[0].size(), 0);
    Index count = 0;
    for (Index at = 0; at < shape.size(); ++at) {
      if (stored[at] != 0)
        std::copy_n(coordinates_of(shape, at).begin(), shape.rank(), rows + count++ * shape.rank());
    }
    store_integer(call.outputs[1], 0, count);
  }
};

/// The coordinates of the elements whose stored value is not zero, in row-major order:
/// `find(input, indices, count)`. The indices [size, rank] have room for every element, and their rows past
/// the count [1] are zero.
template <detail::TypeOf<NonZeroParams> T, class Context = Cpu>
using NonZero = detail::SearchFunctor<NonZeroParams, Context, std::int64_t, std::int32_t, T>;

}  // namespace weft::inline v1

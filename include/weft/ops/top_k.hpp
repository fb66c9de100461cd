#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "weft/detail/families/gather/gathering.hpp"
#include "weft/detail/families/normalize/lines.hpp"
#include "weft/detail/families/search/functor.hpp"

namespace weft::inline v1 {

struct TopKParams {
  /// At most the length of the axis.
  int k = 1;
  int axis = -1;
  /// Takes the smallest elements, in rising order.
  bool smallest = false;
};

template <>
struct detail::Definition<TopKParams> : HostDefinition<"TopK"> {
  using Types = RealTypes::With<std::int32_t, std::int64_t>;

  static int output_count(const TopKParams& /*params*/) { return 2; }

  static Shape output_shape(const TopKParams& params, const Operands& operands) {
    Shape shape = operands.inputs[0].shape;
    const int axis = require.axis(params.axis, shape.rank());
    require(params.k >= 0 && params.k <= shape[axis], "k is ", params.k, ", expected 0 to ", shape[axis]);
    shape[axis] = params.k;
    return shape;
  }

  static DataType output_type(const TopKParams& /*params*/, const Operands& operands, int index) {
    return index == 0 ? operands.inputs[0].type : DataType::int32;
  }

  static void check_types(const TopKParams& /*params*/, const Operands& operands, Infos outputs) {
    const TensorInfo& input = operands.inputs[0];
    require.per_tensor(input, "the input");
    require.type(outputs[0], "the output", input.type);
    require(outputs[0].quantization == input.quantization, "the output has ", outputs[0].quantization,
            ", expected the input's ", input.quantization);
    require.type_among<IndexTypes>(outputs[1], "the index tensor");
  }

  static void reference(const TopKParams& params, const ReferenceCall& call) {
    if (is_float(call.inputs[0].type())) return sort_lines<float>(params, call);
    sort_lines<Index>(params, call);
  }

 private:
  template <class Value>
  static void sort_lines(const TopKParams& params, const ReferenceCall& call) {
    const Lines lines = Lines::along(call.inputs[0].shape(), params.axis);
    const Lines kept = Lines::along(call.outputs[0].shape(), params.axis);
    const std::vector<Value> values = centered_values<Value>(call.inputs[0]);
    std::vector<Index> order(lines.length);
    for (Index line = 0; line < lines.count(); ++line) {
      std::iota(order.begin(), order.end(), 0);
      std::stable_sort(order.begin(), order.end(), [&](Index left, Index right) {
        const Value first = values[lines.offset(line, left)];
        const Value second = values[lines.offset(line, right)];
        if (is_nan(static_cast<float>(second))) return false;
        return is_nan(static_cast<float>(first)) || (params.smallest ? first < second : first > second);
      });
      for (Index place = 0; place < kept.length; ++place) {
        copy_element(call.inputs[0], lines.offset(line, order[place]), call.outputs[0],
                     kept.offset(line, place));
        store_integer(call.outputs[1], kept.offset(line, place), order[place]);
      }
    }
  }
};

/// The `k` largest elements along an axis, in falling order, and their indices: `top(input, values,
/// indices)`. Both outputs have one shape. Of equal elements the earlier comes first, and NaN beats every
/// number. `Indices` is `int32_t` or `int64_t`.
template <detail::TypeOf<TopKParams> T, class Context = Cpu,
          detail::OneOf<detail::IndexTypes> Indices = std::int32_t>
using TopK = detail::SearchFunctor<TopKParams, Context, T, Indices, T>;

}  // namespace weft::inline v1

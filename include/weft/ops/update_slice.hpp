#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "weft/detail/families/gather/gathering.hpp"

namespace weft::inline v1 {

struct UpdateSliceParams {};

template <>
struct detail::Definition<UpdateSliceParams> : MovementDefinition<"UpdateSlice"> {
  static constexpr int input_count = 3;
  static constexpr bool in_place = true;
  static constexpr bool host_only = true;

  static Shape output_shape(const UpdateSliceParams& /*params*/, const Operands& operands) {
    const Shape& input = operands.inputs[0].shape;
    const Shape& update = operands.inputs[1].shape;
    require(std::equal(update.begin(), update.end(), input.begin(), input.end(), std::less_equal{}),
            "the update has the shape ", update, ", expected one that fits into ", input);
    require.shape(operands.inputs[2], "the start", {input.rank()});
    return input;
  }

  static void check_types(const UpdateSliceParams& /*params*/, const Operands& operands, Infos outputs) {
    check_copy(operands.inputs[0], outputs[0]);
    check_copy(operands.inputs[1], outputs[0]);
    require.type_among<IndexTypes>(operands.inputs[2], "the start");
  }

  /// Where the update's first element goes.
  static Coordinates corner(std::span<const AnyConstView> inputs) {
    Coordinates corner{};
    visit_type<IndexTypes>(inputs[2].type(), [&]<class T>(T) {
      for (int axis = 0; axis < inputs[0].rank(); ++axis) {
        const Index room = inputs[0].shape()[axis] - inputs[1].shape()[axis];
        corner[axis] = std::clamp<Index>(data_as<T>(inputs[2])[axis], 0, room);
      }
    });
    return corner;
  }

  static void reference(const UpdateSliceParams& /*params*/, const ReferenceCall& call) {
    const AnyView& output = call.outputs[0];
    const Shape& update = call.inputs[1].shape();
    const Coordinates start = corner(call.inputs);
    for (Index to = 0; to < output.shape().size(); ++to) {
      Coordinates at = coordinates_of(output.shape(), to);
      std::transform(at.begin(), at.end(), start.begin(), at.begin(), std::minus{});
      if (contains(update, at)) {
        copy_element(call.inputs[1], offset_of(update, at), output, to);
      } else {
        copy_element(call.inputs[0], to, output, to);
      }
    }
  }
};

/// Overwrites a box whose place is data: `update(input, patch, start, output)`. The start has an index for
/// each axis, which is clamped so that the patch fits. In place, only the patch is copied.
template <detail::TypeOf<UpdateSliceParams> T, class Context = Cpu,
          detail::OneOf<detail::IndexTypes> Indices = std::int32_t>
using UpdateSlice = detail::BasicFunctor<UpdateSliceParams, Context, T, T, T, Indices>;

}  // namespace weft::inline v1

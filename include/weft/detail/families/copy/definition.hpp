#pragma once

// What the operators that only move elements share: their checks, and the helpers of their reference loops.

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <vector>

#include "weft/detail/families/copy/moves.hpp"
#include "weft/detail/operator/functor.hpp"
#include "weft/ops/common/movement.hpp"

namespace weft::inline v1::detail {

/// One index for each axis.
using Coordinates = std::array<Index, Shape::max_rank>;

inline Index offset_of(const Shape& shape, const Coordinates& at) {
  Index offset = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) offset = offset * shape[axis] + at[axis];
  return offset;
}

inline Coordinates coordinates_of(const Shape& shape, Index offset) {
  Coordinates at{};
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    at[axis] = offset % shape[axis];
    offset /= shape[axis];
  }
  return at;
}

inline bool contains(const Shape& shape, const Coordinates& at) {
  return std::equal(shape.begin(), shape.end(), at.begin(),
                    [](Index extent, Index index) { return index >= 0 && index < extent; });
}

/// Copies one element, and requantises it if the two tensors' quantisations differ.
inline void copy_element(const AnyConstView& input, Index from, const AnyView& output, Index to) {
  const auto size = static_cast<Index>(size_of(input.type()));
  if (input.quantization() == output.quantization()) {
    std::memmove(data_as(output) + to * size, data_as(input) + from * size, size);
    return;
  }
  visit_type<QuantizedTypes>(input.type(), [&]<class T>(T) {
    store_integer(output, to, Rescaling::between(input.info(), output.info())(data_as<T>(input)[from]));
  });
}

/// The reference loop of an operator that takes each output element from the input's `source(coordinates)`.
/// Where that is outside the input, the element is the real value `outside`.
template <class Source>
void pull_elements(const AnyConstView& input, const AnyView& output, const Source& source,
                   double outside = 0) {
  const ElementBytes filler = stored_element(output.info(), outside);
  const std::size_t size = size_of(output.type());
  for (Index to = 0; to < output.shape().size(); ++to) {
    const Coordinates at = source(coordinates_of(output.shape(), to));
    if (contains(input.shape(), at)) {
      copy_element(input, offset_of(input.shape(), at), output, to);
    } else {
      std::memcpy(data_as(output) + to * size, filler.bytes.data(), size);
    }
  }
}

/// The reference loop of an operator that puts each input element at the output's `target(coordinates)`, or
/// drops it where that is outside the output.
template <class Target>
void push_elements(const AnyConstView& input, const AnyView& output, const Target& target) {
  for (Index from = 0; from < input.shape().size(); ++from) {
    const Coordinates at = target(coordinates_of(input.shape(), from));
    if (contains(output.shape(), at)) copy_element(input, from, output, offset_of(output.shape(), at));
  }
}

/// An entry of a list that may be left empty.
inline Index entry_or(const std::vector<int>& list, int index, Index otherwise) {
  return list.empty() ? otherwise : list[index];
}

/// The base of the definitions of the strided-copy and gather families. An operator of the first also gives
///
///     static void describe(const Params&, Infos inputs, Infos outputs, MoveList&);
///
/// which its reference loop never uses, so that each can be tested against the other.
template <Name Title>
struct MovementDefinition : Defaults<Title> {
  using Types = AllTypes;
  using Defaults<Title>::require;

  static void check_types(const auto& /*params*/, const Operands& operands, Infos outputs) {
    for (const TensorInfo& output : outputs) check_copy(operands.inputs[0], output);
  }

 protected:
  /// Stored values are copied, so they must mean the same on both sides.
  static void check_copy(const TensorInfo& input, const TensorInfo& output) {
    require.type(output, "the output", input.type);
    require.per_tensor(input, "the input");
    require(output.quantization == input.quantization, "the output has ", output.quantization,
            ", expected the input's ", input.quantization);
  }

  static void check_length(const std::vector<int>& list, std::string_view role, Index expected) {
    require(std::ssize(list) == expected, role, " is ", list, ", expected ", expected, " entries");
  }

  static void check_margins(const Margins& margins, std::string_view role, Index axes) {
    for (const std::vector<int>* side : {&margins.before, &margins.after}) {
      if (!side->empty()) check_length(*side, role, axes);
      for (const int amount : *side) require(amount >= 0, role, " has ", amount, ", expected at least 0");
    }
  }
};

/// The parameters of an operator of the strided-copy family.
template <class Params>
concept Described = requires(const Params& params, Infos infos, MoveList& moves) {
  Definition<Params>::describe(params, infos, infos, moves);
};

/// An operator of the strided-copy family with its type erased, and the moves of its current plan.
class MovePlanner {
 public:
  template <Described Params>
  MovePlanner(const Params& params)
      : operation_(params),
        describe_([](const Operation& operation, Infos inputs, Infos outputs, MoveList& moves) {
          Definition<Params>::describe(*operation.get_if<Params>(), inputs, outputs, moves);
        }) {}

  void plan(Infos inputs, Infos outputs) {
    list_.clear();
    describe_(operation_, inputs, outputs, list_);
  }

  const MoveList& list() const { return list_; }

 private:
  Operation operation_;
  void (*describe_)(const Operation&, Infos inputs, Infos outputs, MoveList&);
  MoveList list_;
};

}  // namespace weft::inline v1::detail

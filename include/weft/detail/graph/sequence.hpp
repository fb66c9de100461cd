#pragma once

// Whether some layers amount to one operator can depend on their shapes: a Reshape may or may not keep the
// rows of a matrix together. Such a fusion keeps its layers as a sequence. Whenever a run is planned it
// infers them, which raises the errors that they would have raised, and looks again. If the shapes do not fit
// the operator, the layers run as they were.

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/graph/layer_rules.hpp"

namespace weft::inline v1::detail {

/// Operations without weights that run one after another. The result is the last one's, which is no Reshape.
struct SequenceParams {
  struct Member {
    Operation operation;
    /// Positions among the tensors.
    std::vector<int> inputs{};
    int first_output = 0;
    int output_count = 1;
    /// How many of the sequence's sizes it takes.
    int size_count = 0;
  };

  std::vector<Member> members{};
  /// The inputs of the sequence, and then the outputs of each member.
  std::vector<TensorInfo> tensors{};

  const Shape& input_shape(int member, int slot = 0) const {
    return tensors[members[member].inputs[slot]].shape;
  }
  const Shape& output_shape(int member) const { return tensors[members[member].first_output].shape; }
  Infos outputs(const Member& member) const {
    return Infos(tensors).subspan(member.first_output, member.output_count);
  }

  std::vector<TensorInfo> inputs(const Member& member) const {
    std::vector<TensorInfo> infos;
    infos.reserve(member.inputs.size());
    for (const int tensor : member.inputs) infos.push_back(tensors[tensor]);
    return infos;
  }

  /// The same layers on other inputs and sizes.
  SequenceParams at(const Sizes& sizes) const {
    SequenceParams inferred = *this;
    std::copy(sizes.inputs.begin(), sizes.inputs.end(), inferred.tensors.begin());
    std::span<const AnyConstView> values = sizes.values;
    for (Member& member : inferred.members) {
      const std::vector<TensorInfo> infos = inferred.inputs(member);
      if (Validator::sizing(member.operation) != nullptr)
        member.operation = resolve(member.operation, {infos, values.first(member.size_count)});
      values = values.subspan(member.size_count);
      const Validator validator(member.operation);
      validator.check_setup(infos[0].type, {});
      for (int index = 0; index < member.output_count; ++index) {
        inferred.tensors[member.first_output + index] = {validator.output_type({infos}, index),
                                                         validator.output_shape({infos}, index)};
      }
    }
    return inferred;
  }
};

/// Only a sized layer's plan is ever this operator, and then for the shapes that it was inferred at.
template <>
struct Definition<SequenceParams> : Defaults<"Sequence"> {
  using Types = AllTypes;
  static constexpr int input_count = variadic;

  static void check_types(const SequenceParams& /*params*/, const Operands& /*operands*/, Infos /*outputs*/) {
  }
  static Shape output_shape(const SequenceParams& params, const Operands& /*operands*/) {
    return params.tensors.back().shape;
  }
};

}  // namespace weft::inline v1::detail

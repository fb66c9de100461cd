#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "weft/core/tensor_view.hpp"
#include "weft/detail/operator/axis_map.hpp"
#include "weft/detail/operator/checker.hpp"

namespace weft::inline v1::detail {

/// What an operator reads: `inputs` arrive with each call, `weights` are constants given once.
struct Operands {
  Infos inputs{};
  Infos weights{};
};

/// Dense host tensors. An optional weight that was left out is a view whose info is not `present()`.
using Weights = std::span<const AnyConstView>;

/// The validated, dense tensors of a call to a reference loop.
struct ReferenceCall {
  std::span<const AnyConstView> inputs;
  Weights weights;
  std::span<const AnyView> outputs;
};

/// What an operator is, whatever the backend. Each operator specialises this for its parameters, derives
/// from `Defaults`, and gives:
///
///     using Types = TypeList<...>;                         // of the first input, or else of the output
///     static Shape output_shape(const Params&, const Operands&);    // the shape rule; reads shapes only
///     static void reference(const Params&, const ReferenceCall&);   // the plain loop
///
/// One with several outputs gives `output_count`, and `output_shape` takes the output's index last.
/// Of these functions, only `reference` may allocate.
template <class Params>
struct Definition;

template <std::size_t Size>
struct Name {
  constexpr Name(const char (&literal)[Size]) { std::copy_n(literal, Size, letters.begin()); }

  std::array<char, Size> letters{};
};

/// The value of `input_count` for an operator that takes one input or more.
inline constexpr int variadic = -1;

/// The parts of a `Definition` that most operators share. An operator hides those that differ.
template <Name Title>
struct Defaults {
  static constexpr std::string_view name{Title.letters.data(), Title.letters.size() - 1};
  static constexpr Checker require{name};
  static constexpr int input_count = 1;
  static constexpr int weight_count = 0;
  /// Whether an output may be the very memory of an input of the same size.
  static constexpr bool in_place = false;
  /// Whether only the optimiser makes this operator, so that a backend may do without it.
  static constexpr bool is_fusion = false;
  /// Whether only backends that compute in host memory have a kernel for it.
  static constexpr bool host_only = false;
  /// Whether its first weight may have `BlockScales`. No other tensor may.
  static constexpr bool takes_blocks = false;
  /// Whether its host kernels heed the stride of each input's first axis, so that padded rows need no copy.
  static constexpr bool takes_padded_rows = false;

  static int output_count(const auto& /*params*/) { return 1; }

  /// Runs when the operator is made, for activations of the given type, before any weight is read.
  static void check_setup(const auto& /*params*/, DataType /*type*/, Infos /*weights*/) {}

  /// The type that a graph gives an output unless it is told another.
  static DataType output_type(const auto& /*params*/, const Operands& operands, int /*index*/) {
    return operands.inputs[0].type;
  }

  /// Checks types and quantisation, after the shapes. By default all tensors share a type, with one scale
  /// each.
  static void check_types(const auto& /*params*/, const Operands& operands, Infos outputs) {
    const DataType type = operands.inputs.empty() ? outputs[0].type : operands.inputs[0].type;
    for (const TensorInfo& input : operands.inputs) {
      require.type(input, "an input", type);
      require.per_tensor(input, "an input");
    }
    for (const TensorInfo& output : outputs) {
      require.type(output, "the output", type);
      require.per_tensor(output, "the output");
    }
  }

  /// The multiply-accumulates of one call, for operators whose work is counted in those.
  static Index macs(const auto& /*params*/, const Operands& /*operands*/, Infos /*outputs*/) { return 0; }

  /// Lets a graph move transpositions past the operator. It changes the parameters to suit inputs whose axes
  /// have all moved by a map, which drops none. Weights stay as they are.
  static MovedOutputs move_axes(auto& /*params*/, const AxisMap& /*map*/) { return std::nullopt; }
};

/// The parameters of an operator whose header has been included.
template <class Params>
concept Defined = requires {
  Definition<Params>::name;
};

/// An element type that the operator takes.
template <class T, class Params>
concept TypeOf = OneOf<T, typename Definition<Params>::Types>;

}  // namespace weft::inline v1::detail

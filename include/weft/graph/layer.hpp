#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weft/core/tensor_view.hpp"
#include "weft/detail/operator/validator.hpp"
#include "weft/graph/sizes.hpp"
#include "weft/ops/common/operation.hpp"

namespace weft::inline v1 {

/// A cycle, an unconnected input, or a shape, type or quantisation that a layer cannot take. The message
/// names the layer and its slots.
class GraphValidationError : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// Identifies a layer of a graph and of its copies. Ids count up from 0 and are never used twice.
using LayerId = int;

/// An output slot of a layer: a tensor that other layers can read. `Value{}` is no tensor, and stands for
/// an omitted weight.
struct Value {
  LayerId layer = -1;
  int slot = 0;

  explicit operator bool() const { return layer >= 0; }
  bool operator==(const Value&) const = default;
};

/// An input slot of a layer.
struct InputSlot {
  LayerId layer = -1;
  int slot = 0;

  bool operator==(const InputSlot&) const = default;
};

/// The type and quantisation of a layer's output. With no type, the operator chooses it. With neither, the
/// output also takes the quantisation of an input of its type.
struct OutputType {
  DataType type = DataType::none;
  Quantization quantization{};
};

enum class LayerKind : std::uint8_t { input, constant, variable, operation, output, assignment };

constexpr std::string_view to_string(LayerKind kind) {
  constexpr std::array names{"Input", "Constant", "Variable", "Operation", "Output", "Assignment"};
  return names[static_cast<std::size_t>(kind)];
}

class Backend;

namespace detail {

/// What inference has found out about a layer, beyond its outputs.
struct LayerFacts {
  /// Whether its shapes depend on a free dimension or on data. They are then only examples, and a fault in
  /// them is raised when a run is planned.
  bool is_free = false;
  /// Whether its shapes are stand-ins that its operator's rule did not give.
  bool is_guessed = false;
  /// Set for a planned layer: one whose values follow from shapes and constants, so that the host computes
  /// them when a run is planned.
  const Backend* arithmetic = nullptr;
  /// Whether a planned layer's outputs keep their shapes at all sizes.
  bool has_fixed_size = false;
  /// A planned layer's outputs at the example shapes.
  std::shared_ptr<const std::vector<AnyTensor>> values{};

  bool is_planned() const { return arithmetic != nullptr; }
};

}  // namespace detail

/// A node of a `Graph`.
struct Layer {
  LayerKind kind = LayerKind::operation;
  std::string name{};
  /// Set for `LayerKind::operation`.
  std::optional<Operation> operation{};
  /// An operation reads its operator's inputs, its weights and then any sizes; an assignment, the new value
  /// and then the variable; a variable, nothing or the tensor whose batch it follows.
  std::vector<Value> inputs{};
  /// As last inferred. They are absent while an input is unconnected.
  std::vector<TensorInfo> outputs{};
  /// What the user chose for the first outputs.
  std::vector<OutputType> declared{};
  /// The dense elements of a constant, or those with which a variable starts.
  std::shared_ptr<const void> data{};
  /// The axis of a variable's input that counts the batch.
  int batch_axis = 0;
  /// The axes of an input whose extents are only examples.
  std::vector<int> free_axes{};
  /// Another name to which an input or an output answers.
  std::string alias{};
  detail::LayerFacts facts{};

  /// The operator's name, or else the kind's.
  std::string_view type_name() const { return operation ? operation->name() : to_string(kind); }

  /// The parameters, or null if the layer is anything else or they follow from sizes.
  template <detail::Defined Params>
  const Params* get_if() const {
    return operation && !is_sized() ? operation->get_if<Params>() : nullptr;
  }

  /// Whether the operation was made by `with_sizes`.
  bool is_sized() const { return operation && detail::Validator::sizing(*operation) != nullptr; }

  /// The slot after the last weight.
  int first_size() const {
    return static_cast<int>(inputs.size()) - (is_sized() ? detail::Validator::sizing(*operation)->count : 0);
  }

  /// The slot of the first weight: the number of the operator's own inputs.
  int first_weight() const {
    const int weights = operation ? detail::Validator(*operation).rules().weight_count : 0;
    return first_size() - weights;
  }

  /// A constant's value.
  AnyConstView view() const { return {data.get(), outputs[0]}; }
};

/// An operation with the description of its tensors: what a backend is asked about.
struct LayerSignature {
  std::string name;
  Operation operation;
  std::vector<TensorInfo> inputs{};
  std::vector<TensorInfo> weights{};
  std::vector<TensorInfo> outputs{};

  /// The activations' type: that of the first input, or else of the output.
  DataType type() const { return inputs.empty() ? outputs[0].type : inputs[0].type; }
};

namespace detail {

inline bool is_weight(const Layer& layer, int slot) {
  return slot >= layer.first_weight() && slot < layer.first_size();
}

/// For example `layer "stem" (Conv2d)`.
inline std::string describe(const Layer& layer) {
  return text("layer \"", layer.name, "\" (", layer.type_name(), ')');
}

}  // namespace detail
}  // namespace weft::inline v1

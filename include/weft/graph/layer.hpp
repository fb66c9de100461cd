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

/// A node of a `Graph`.
struct Layer {
  LayerKind kind = LayerKind::operation;
  std::string name{};
  /// Set for `LayerKind::operation`.
  std::optional<Operation> operation{};
  /// An operation reads its operator's inputs and then its weights; an assignment, the new value and then
  /// the variable; a variable, nothing or the tensor whose batch it follows.
  std::vector<Value> inputs{};
  /// As last inferred. They are absent while an input is unconnected.
  std::vector<TensorInfo> outputs{};
  /// What the user chose for the first outputs.
  std::vector<OutputType> declared{};
  /// A constant's dense elements.
  std::shared_ptr<const void> data{};
  /// The axis of a variable's input that counts the batch.
  int batch_axis = 0;

  /// The operator's name, or else the kind's.
  std::string_view type_name() const { return operation ? operation->name() : to_string(kind); }

  /// The parameters, or null if the layer is anything else.
  template <detail::Defined Params>
  const Params* get_if() const {
    return operation ? operation->get_if<Params>() : nullptr;
  }

  /// The slot of the first weight: the number of inputs that are not weights.
  int first_weight() const {
    const int weights = operation ? detail::Validator(*operation).rules().weight_count : 0;
    return static_cast<int>(inputs.size()) - weights;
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

/// For example `layer "stem" (Conv2d)`.
inline std::string describe(const Layer& layer) {
  return text("layer \"", layer.name, "\" (", layer.type_name(), ')');
}

}  // namespace detail
}  // namespace weft::inline v1

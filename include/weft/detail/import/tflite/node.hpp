#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/import/tflite/translation.hpp"
#include "weft/ops.hpp"

namespace weft::inline v1::detail::tflite {

/// One operator of a model, as its converter sees it. A converter reads inputs by position and options by
/// field, may `add` layers for steps on the way, and ends with `emit`, `emit_copy` or `set_outputs`.
class Node {
 public:
  Node(Translation& translation, std::size_t position)
      : translation_(translation), position_(position), operator_(translation.model().operators()[position]) {
    check(output_count() > 0, "it has no outputs");
    name_ = file_output(0).name;
  }

  /// Fails with a message that names the operator. Pass `Unsupported` for what a sound model may hold.
  template <class Kind = FileError, class... Parts>
  WEFT_INLINE void check(bool condition, const Parts&... parts) const {
    require<Kind>(condition, "operator ", position_, " (", operator_.name, "): ", parts...);
  }

  Graph& graph() const { return translation_.graph(); }
  /// That of the first output, which the operator's layers take.
  const std::string& name() const { return name_; }
  int input_count() const { return static_cast<int>(operator_.inputs.size()); }
  int output_count() const { return static_cast<int>(operator_.outputs.size()); }
  int intermediate_count() const { return static_cast<int>(operator_.intermediates.size()); }

  template <class T, auto fallback>
  T option(Field<T, fallback> field) const {
    return operator_.options[field];
  }

  Bytes custom_options() const { return operator_.custom_options; }

  Clamp activation(Field<FusedActivation> field) const {
    const FusedActivation code = option(field);
    if (code == FusedActivation::relu) return Clamp::relu();
    if (code == FusedActivation::relu_n1_to_1) return Clamp::relu1();
    if (code == FusedActivation::relu6) return Clamp::relu6();
    check<Unsupported>(code == FusedActivation::none, "the fused activation has the code ",
                       static_cast<int>(code), ", expected none or a ReLU");
    return {};
  }

  Padding padding(Field<PaddingCode> field) const {
    const PaddingCode code = option(field);
    check(code == PaddingCode::same || code == PaddingCode::valid, "the padding has the code ",
          static_cast<int>(code), ", expected SAME or VALID");
    return code == PaddingCode::same ? Padding::same : Padding::valid;
  }

  bool has_input(int slot) const { return slot < input_count() && operator_.inputs[slot] != no_tensor; }
  Value input(int slot) const { return translation_.value(input_index(slot)); }
  Value optional_input(int slot) const { return has_input(slot) ? input(slot) : Value{}; }
  TensorInfo info(int slot) const { return graph().info(input(slot)); }
  Shape shape(int slot) const { return info(slot).shape; }
  bool is_fixed(int slot) const { return translation_.is_fixed(optional_input(slot)); }

  std::vector<Value> inputs() const {
    check(input_count() > 0, "it has no inputs");
    std::vector<Value> values;
    for (int slot = 0; slot < input_count(); ++slot) values.push_back(input(slot));
    return values;
  }

  /// An optional input that the operator packs. Early hybrid models declare their signed weights as uint8.
  Value weights(int slot) const {
    if (!has_input(slot)) return {};
    check<Unsupported>(is_fixed(slot), "input ", slot,
                       " is computed as the model runs, expected constant weights");
    if (!is_float(info(0).type) || info(slot).type != DataType::uint8 || !is_constant(slot))
      return input(slot);
    const Layer stored = graph().layer(input(slot).layer);
    TensorInfo signed_info = stored.outputs.front();
    signed_info.type = DataType::int8;
    signed_info.quantization.zero_point = 0;
    return graph().constant(AnyConstView(stored.data.get(), signed_info), stored.data, stored.name);
  }

  /// The shape of an input that must have this rank.
  Shape shape(int slot, int rank) const {
    const Shape found = shape(slot);
    check(found.rank() == rank, "input ", slot, " has the shape ", found, ", expected rank ", rank);
    return found;
  }

  /// Counts from the front an axis that may count from the back.
  int axis(int axis, int rank) const {
    check(axis >= -rank && axis < rank, "the axis is ", axis, ", expected ", -rank, " to ", rank - 1);
    return axis < 0 ? axis + rank : axis;
  }

  /// Tensors as the file declares them.
  FileTensor file_input(int slot) const { return translation_.model().tensor(input_index(slot)); }
  FileTensor file_output(int slot) const { return translation_.model().tensor(operator_.outputs[slot]); }
  FileTensor intermediate(int slot) const {
    return translation_.model().tensor(operator_.intermediates[slot]);
  }

  OutputType output_type(int slot = 0) const {
    TensorInfo declared = file_output(slot).info;
    return {declared.type, std::move(declared.quantization)};
  }

  bool is_constant(int slot) const { return graph().layer(input(slot).layer).kind == LayerKind::constant; }

  AnyConstView constant(int slot) const {
    check<Unsupported>(is_constant(slot), "input ", slot,
                       " is computed as the model runs, expected a constant");
    return graph().layer(input(slot).layer).view();
  }

  /// A constant list of dimensions, axes or bounds. An int64 is saturated, since it can only mean "the end".
  std::vector<int> integers(int slot) const {
    const AnyConstView list = constant(slot);
    check(list.type() == DataType::int32 || list.type() == DataType::int64, "input ", slot, " is ",
          list.info(), ", expected integers");
    check(list.size() <= longest_list, "input ", slot, " is ", list.info(), ", expected a short list");
    std::vector<int> values;
    for (const Index value : centered_values<Index>(AnyConstView(list.data(), {list.type(), list.shape()})))
      values.push_back(saturated(value));
    return values;
  }

  std::vector<int> integers(int slot, std::size_t count) const {
    std::vector<int> values = integers(slot);
    check(values.size() == count, "input ", slot, " is ", values, ", expected ", count, " integers");
    return values;
  }

  int integer(int slot) const { return integers(slot, 1).front(); }

  /// The real value of a constant that has one element.
  double scalar(int slot) const {
    const AnyConstView value = constant(slot);
    check(value.size() == 1, "input ", slot, " is ", value.info(), ", expected one value");
    return centered_values<double>(value).front() * value.quantization().scale_at();
  }

  static int saturated(Index value) {
    return static_cast<int>(std::clamp(value, range_of<int>.min, range_of<int>.max));
  }

  std::vector<Value> add_layer(Operation operation, std::vector<Value> inputs,
                               std::vector<OutputType> types = {}) const {
    return translation_.add(std::move(operation), std::move(inputs), name_, std::move(types));
  }

  Value add(Operation operation, std::vector<Value> inputs, OutputType type = {}) const {
    return add_layer(std::move(operation), std::move(inputs), {std::move(type)}).front();
  }

  /// Adds a layer that computes the output, with the type and quantisation that the file gives it.
  void emit(Operation operation, std::vector<Value> inputs) const {
    set_outputs({add(std::move(operation), std::move(inputs), output_type())});
  }

  /// Adds a layer that copies stored values to the outputs.
  void emit_copy(Operation operation, std::vector<Value> inputs) const {
    set_outputs(add_layer(std::move(operation), std::move(inputs)));
  }

  /// Where the file gives an output another quantisation than its value has, the stored integers stay and
  /// take on the new meaning, as they do in TensorFlow Lite.
  void set_outputs(const std::vector<Value>& values) const {
    check(std::ssize(values) == output_count(), "it has ", output_count(), " outputs, expected ",
          values.size());
    for (int slot = 0; slot < output_count(); ++slot) set_output(slot, values[slot]);
  }

  void set_output(int slot, Value value) const {
    const OutputType declared = output_type(slot);
    const TensorInfo found = graph().info(value);
    check(declared.type == found.type, "output ", slot, " has the type ", declared.type, ", expected ",
          found.type);
    if (declared.quantization != found.quantization) value = add(CastParams{}, {value}, declared);
    translation_.define(operator_.outputs[slot], value);
  }

  /// An input that holds recurrent state [batch, `size`], and what the operator leaves in it.
  Value state(int slot, Index size, BatchAxis batch) const {
    return translation_.state(input_index(slot), size, batch);
  }
  void update_state(int slot, Value value) const { translation_.update_state(input_index(slot), value); }

 private:
  static constexpr std::size_t longest_list = 4096;

  std::int32_t input_index(int slot) const {
    check(has_input(slot), "input ", slot, " is missing");
    return operator_.inputs[slot];
  }

  Translation& translation_;
  std::size_t position_;
  const FileOperator& operator_;
  std::string name_;
};

/// A row of the importer's table: a builtin operator's name in the schema, and its converter.
struct Builtin {
  std::string_view name;
  void (*convert)(const Node&);
};

/// The converter of a builtin that has no options and takes the same inputs as weft's operator.
template <class Params, auto... fields>
void convert_plain(const Node& node) {
  node.emit(Params{fields...}, node.inputs());
}

}  // namespace weft::inline v1::detail::tflite

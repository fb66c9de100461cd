#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/import/tflite/options_types.hpp"
#include "weft/detail/import/tflite/translation.hpp"
#include "weft/ops.hpp"

namespace weft::inline v1::detail::tflite {

/// One operator of a model, as its converter sees it. A converter reads inputs by position and options by
/// field, may `add` layers for steps on the way, and ends with `emit`, `emit_copy` or `set_outputs`.
class Node {
 public:
  Node(Translation& translation, std::size_t position)
      : translation_(translation),
        position_(position),
        operator_(translation.subgraph().operators()[position]) {
    name_ = output_count() > 0 ? translation.subgraph().tensor_name(operator_.outputs[0]) : operator_.name;
    if (operator_.options_type == options_type_of(operator_.name)) options_ = operator_.options;
  }

  /// Fails with a message that names the operator. Pass `Unsupported` for what a sound model may hold.
  template <class Kind = FileError, class... Parts>
  WEFT_INLINE void check(bool condition, const Parts&... parts) const {
    require<Kind>(condition, "operator ", position_, " (", operator_.name, "): ", parts...);
  }

  Translation& translation() const { return translation_; }
  GraphBuilder& builder() const { return translation_.builder(); }
  const FileOperator& file_operator() const { return operator_; }
  Graph& graph() const { return translation_.graph(); }
  /// That of the first output, which the operator's layers take.
  const std::string& name() const { return name_; }
  int input_count() const { return static_cast<int>(operator_.inputs.size()); }
  int output_count() const { return static_cast<int>(operator_.outputs.size()); }
  int intermediate_count() const { return static_cast<int>(operator_.intermediates.size()); }

  template <class T, auto fallback>
  T option(Field<T, fallback> field) const {
    check<Error>(options_type_of(operator_.name) != 0,
                 "found no type for its options, expected a row in options_types.hpp");
    return options_[field];
  }

  /// Checks an option that repeats a count, which a file may also leave out.
  void check_count(Field<std::int32_t> field, int count) const {
    check(option(field) == 0 || option(field) == count, "its options count ", option(field),
          " tensors, expected ", count);
  }

  /// Checks an option that repeats the type of an integer output, which a file may also leave out.
  void check_output_type(Field<std::uint8_t> field) const {
    check(option(field) == 0 || data_type(option(field)) == output_type().type, "its options give the type ",
          data_type(option(field)), ", expected the output's ", output_type().type);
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
  TensorInfo info(int slot) const { return graph().info(stored_input(slot)); }
  Shape shape(int slot) const { return info(slot).shape; }
  bool is_fixed(int slot) const { return !has_input(slot) || builder().is_fixed(stored_input(slot)); }

  /// TensorFlow Lite computes on int32 and int64 as plain integers, so those come without their scale.
  Value input(int slot) const {
    const TensorInfo found = info(slot);
    const bool drops_scale = is_plain_integer(found.type) && found.quantization.is_quantized();
    return drops_scale ? add(CastParams{}, {scaled_input(slot)}, {found.type}) : scaled_input(slot);
  }

  /// An input with the quantisation that the file gives it, whatever its type.
  Value scaled_input(int slot) const {
    check<Unsupported>(channel_coding(slot) == nullptr, "input ", slot,
                       " has a zero point for each channel, expected one for all");
    return stored_input(slot);
  }

  /// An input that may have a `channel_coding`, which the caller then applies.
  Value stored_input(int slot) const { return translation_.value(input_index(slot)); }

  const ChannelCoding* channel_coding(int slot) const {
    stored_input(slot);
    return translation_.channel_coding(input_index(slot));
  }

  std::vector<Value> inputs() const {
    check(input_count() > 0, "it has no inputs");
    std::vector<Value> values;
    for (int slot = 0; slot < input_count(); ++slot) values.push_back(input(slot));
    return values;
  }

  /// An optional input that the operator packs.
  Value weights(int slot) const {
    if (!has_input(slot)) return {};

    return is_float(info(0).type) ? hybrid_input(slot) : scaled_input(slot);
  }

  /// An input that meets floats. Early hybrid models declare their signed bytes as uint8.
  Value hybrid_input(int slot) const {
    TensorInfo signed_info = info(slot);
    if (signed_info.type != DataType::uint8) return scaled_input(slot);
    signed_info.type = DataType::int8;
    signed_info.quantization.zero_point = 0;
    if (!is_constant(slot))
      return add(CastParams{.wrap = true}, {input(slot)}, {signed_info.type, signed_info.quantization});
    const Layer stored = graph().layer(input(slot).layer);
    return graph().constant(AnyConstView(stored.data.get(), signed_info), stored.data, stored.name);
  }

  /// The rank of an input, for a converter whose layers hold only for that.
  int rank(int slot) const { return builder().assume_rank(stored_input(slot)); }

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
  FileTensor file_input(int slot) const { return translation_.subgraph().tensor(input_index(slot)); }
  FileTensor file_output(int slot) const { return translation_.subgraph().tensor(output_index(slot)); }
  FileTensor intermediate(int slot) const {
    return translation_.subgraph().tensor(operator_.intermediates[slot]);
  }

  /// The type in which to compute an output. As for `input`, int32 and int64 have no scale.
  OutputType output_type(int slot = 0) const {
    const OutputType declared = declared_type(slot);
    return is_plain_integer(declared.type) ? OutputType{declared.type} : declared;
  }

  OutputType declared_type(int slot = 0) const {
    FileTensor declared = file_output(slot);
    check<Unsupported>(!declared.coding, "output ", slot,
                       " has a zero point for each channel, expected one for all");
    return {declared.info.type, std::move(declared.info.quantization)};
  }

  bool is_constant(int slot) const {
    return graph().layer(scaled_input(slot).layer).kind == LayerKind::constant;
  }

  AnyConstView constant(int slot) const {
    const Value value = builder().as_constant(scaled_input(slot));
    check<Unsupported>(static_cast<bool>(value), "input ", slot,
                       " is computed as the model runs, expected a constant");
    return graph().layer(value.layer).view();
  }

  /// A constant list of dimensions, axes or bounds. An int64 is saturated, since it can only mean "the end".
  std::vector<int> integers(int slot) const {
    const AnyConstView list = constant(slot);
    check(!is_float(list.type()) && list.type() != DataType::boolean, "input ", slot, " is ", list.info(),
          ", expected integers");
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

  /// The value of a constant that has one element, as `input` would give it.
  double scalar(int slot) const {
    const AnyConstView value = constant(slot);
    check(value.size() == 1, "input ", slot, " is ", value.info(), ", expected one value");
    if (is_plain_integer(value.type())) return load_element<double>(value, 0);
    return centered_values<double>(value).front() * value.quantization().scale_at();
  }

  static int saturated(Index value) {
    return static_cast<int>(std::clamp(value, range_of<int>.min, range_of<int>.max));
  }

  std::vector<Value> add_layer(Operation operation, std::vector<Value> inputs,
                               std::vector<OutputType> types = {}) const {
    return builder().add(std::move(operation), std::move(inputs), name_, std::move(types));
  }

  Value add(Operation operation, std::vector<Value> inputs, OutputType type = {}) const {
    return add_layer(std::move(operation), std::move(inputs), {std::move(type)}).front();
  }

  /// Adds a layer that computes the output, with the type and quantisation that the file gives it.
  void emit(Operation operation, std::vector<Value> inputs) const {
    set_outputs({builder().add(std::move(operation), std::move(inputs), name_, {output_type()}, hints())[0]});
  }

  /// Adds a layer that copies stored values to the outputs.
  void emit_copy(Operation operation, std::vector<Value> inputs) const {
    set_outputs(builder().add(std::move(operation), std::move(inputs), name_, {}, hints()));
  }

  /// Where the file gives an output another quantisation than its value has, the stored integers stay and
  /// take on the new meaning, as they do in TensorFlow Lite.
  void set_outputs(const std::vector<Value>& values) const {
    check(std::ssize(values) == output_count(), "it has ", output_count(), " outputs, expected ",
          values.size());
    for (int slot = 0; slot < output_count(); ++slot) set_output(slot, values[slot]);
  }

  void set_output(int slot, Value value) const {
    const OutputType declared = declared_type(slot);
    const TensorInfo found = graph().info(value);
    check(declared.type == found.type, "output ", slot, " has the type ", declared.type, ", expected ",
          found.type);
    if (declared.quantization != found.quantization) value = add(CastParams{}, {value}, declared);
    set_stored_output(slot, value);
  }

  /// Sets an output that may have a `ChannelCoding`, which the caller has applied.
  void set_stored_output(int slot, Value value) const {
    translation_.define(output_index(slot), value, file_output(slot));
  }

  /// Inputs and outputs that may be handles, and that keep their quantisation whatever their type.
  Argument argument(int slot) const { return translation_.argument(input_index(slot)); }
  void set_argument(int slot, const Argument& given) const {
    translation_.receive(output_index(slot), given);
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

  std::int32_t output_index(int slot) const {
    check(slot < output_count(), "it has ", output_count(), " outputs, expected more");
    return operator_.outputs[slot];
  }

  /// The outputs whose shapes the file gives, for a layer whose own cannot be inferred yet.
  std::vector<TensorInfo> hints() const {
    std::vector<TensorInfo> declared;
    for (int slot = 0; slot < output_count(); ++slot) {
      const TensorInfo info = file_output(slot).info;
      declared.push_back(info.shape.rank() > 0 ? info : TensorInfo{});
    }
    return declared;
  }

  Translation& translation_;
  std::size_t position_;
  const FileOperator& operator_;
  std::string name_;
  /// As in TensorFlow Lite, a table of another operator's options counts as absent.
  Table options_;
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

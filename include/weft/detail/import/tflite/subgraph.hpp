#pragma once

// A subgraph of a .tflite file as plain values, with every index and size checked.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/core/tensor.hpp"
#include "weft/detail/import/tflite/builtin_names.hpp"
#include "weft/detail/import/tflite/model.hpp"
#include "weft/detail/import/tflite/schema.hpp"
#include "weft/detail/operator/elements.hpp"

namespace weft::inline v1::detail::tflite {

/// A scale and a zero point for each index of an axis, which a `Quantization` cannot hold.
struct ChannelCoding {
  std::vector<float> scales;
  std::vector<std::int64_t> zero_points;
  int axis = 0;
};

struct FileTensor {
  std::string name;
  /// The shape binds only for inputs and constants: the others follow from the operators.
  TensorInfo info;
  /// A constant's bytes, in the file. Where `sparsity` is present, they are only the stored elements.
  Bytes data;
  Table sparsity;
  /// Then `info` is that of floats, with one more axis for the two parts.
  bool is_complex = false;
  /// State that an operator keeps from one run to the next.
  bool is_variable = false;
  /// Where it is present, `info` is that of plain integers.
  std::optional<ChannelCoding> coding{};
  /// Then `info` is that of int8, and `data` has two elements in each byte.
  bool is_4bit = false;
  /// Where it is present, it gives the quantisation, and `info` has none.
  Table blocks{};

  std::size_t stored_bytes() const {
    return is_4bit ? divide_up<std::size_t>(info.bytes(), 2) : info.bytes();
  }

  /// The quantisation, of which only the scales may be relied on.
  Quantization scales() const {
    return coding ? Quantization::per_channel(coding->scales, coding->axis) : info.quantization;
  }
};

struct FileOperator {
  /// The schema's name, such as `CONV_2D`, or for a custom operator `custom` and its own.
  std::string name;
  Ints inputs;
  Ints outputs;
  Ints intermediates;
  Bytes custom_options;
  Table options;
  /// The code of the options' table in the schema's union.
  std::uint8_t options_type = 0;
  Table later_options{};
};

inline constexpr std::uint8_t int4_type = 17;

/// The type that the schema's `TensorType` stands for, or `none`.
constexpr DataType data_type(std::uint8_t code) {
  switch (code) {
    case 0: return DataType::float32;
    case 1: return DataType::float16;
    case 2: return DataType::int32;
    case 3: return DataType::uint8;
    case 4: return DataType::int64;
    case 6: return DataType::boolean;
    case 7: return DataType::int16;
    case 9:
    case int4_type: return DataType::int8;
    case 16: return DataType::uint16;
    default: return DataType::none;
  }
}

inline Quantization read_quantization(const Table& table, const TensorInfo& tensor, std::string_view role) {
  std::vector<float> scales = table[QuantizationFields::scales];
  if (is_float(tensor.type) || tensor.type == DataType::boolean) return {};
  if (table[QuantizationFields::details_type] == BlockFields::details_type) return {};
  require<Unsupported>(table[QuantizationFields::details_type] == 0, role,
                       " has a custom quantisation, or one along several axes");
  if (scales.empty()) return {};

  // Converters leave zero scales on indices and on biases, and neither's scale is ever used.
  const auto bad_scale = std::find_if_not(scales.begin(), scales.end(), is_valid_scale);
  if (bad_scale != scales.end()) {
    if (size_of(tensor.type) >= sizeof(std::int32_t)) return {};
    require_valid(false, role, " has the scale ", *bad_scale, ", expected a positive finite one");
  }

  const std::vector<std::int64_t> zero_points = table[QuantizationFields::zero_points];
  const std::int64_t zero_point = zero_points.empty() ? 0 : zero_points.front();
  require_valid(std::in_range<std::int32_t>(zero_point), role, " has the zero point ", zero_point);

  // Early converters gave a depthwise bias the axis of its weights.
  const int axis = tensor.shape.rank() == 1 ? 0 : table[QuantizationFields::axis];
  Quantization quantization = scales.size() == 1 ? Quantization{.scale = scales.front()}
                                                 : Quantization::per_channel(std::move(scales), axis);
  quantization.zero_point = static_cast<std::int32_t>(zero_point);
  return quantization;
}

/// Where a tensor's zero points differ, moves its checked quantisation into a `ChannelCoding`.
inline std::optional<ChannelCoding> take_channel_coding(const Table& table, TensorInfo& tensor,
                                                        std::string_view role) {
  if (!tensor.quantization.is_quantized()) return {};
  std::vector<std::int64_t> zero_points = table[QuantizationFields::zero_points];
  if (std::adjacent_find(zero_points.begin(), zero_points.end(), std::not_equal_to{}) == zero_points.end())
    return {};
  const Quantization quantization = std::exchange(tensor.quantization, {});
  require_valid(quantization.is_per_channel() && quantization.channel_scales->size() == zero_points.size(),
                role, " has ", zero_points.size(), " zero points, expected one for each scale");
  const IntegerRange range = integer_range(tensor.type);
  for (const std::int64_t zero_point : zero_points)
    require_valid(zero_point >= range.min && zero_point <= range.max, role, " has the zero point ",
                  zero_point);
  return ChannelCoding{*quantization.channel_scales, std::move(zero_points), quantization.channel_axis};
}

/// One subgraph of a model, which must outlive it.
class Subgraph {
 public:
  Subgraph(const Model& model, Index index) : model_(model) {
    const Table& table = model.subgraph(index);
    tensors_ = table[SubgraphFields::tensors];
    inputs_ = checked(table[SubgraphFields::inputs]);
    outputs_ = checked(table[SubgraphFields::outputs]);
    read_operators(table[SubgraphFields::operators], model.operator_codes());
  }

  const Ints& inputs() const { return inputs_; }
  const Ints& outputs() const { return outputs_; }
  const std::vector<FileOperator>& operators() const { return operators_; }
  std::size_t tensor_count() const { return tensors_.size(); }
  bool is_complex(std::int32_t index) const {
    return index != no_tensor && tensors_[index][TensorFields::type] == complex_type;
  }

  std::string_view tensor_name(std::int32_t index) const { return tensors_[index][TensorFields::name]; }
  bool is_handle(std::int32_t index) const { return tensors_[index][TensorFields::type] == resource_type; }

  /// The axes of a tensor that the file marks as free.
  std::vector<int> free_axes(std::int32_t index) const {
    const Ints signature = tensors_[index][TensorFields::shape_signature];
    const std::size_t rank = tensors_[index][TensorFields::shape].size();
    std::vector<int> axes;
    for (std::size_t axis = 0; axis < std::min(rank, signature.size()); ++axis) {
      if (signature[axis] < 0) axes.push_back(static_cast<int>(axis));
    }
    return axes;
  }

  /// Tensors are read on demand, so that one which no operator needs cannot keep a model from loading.
  FileTensor tensor(std::int32_t index) const {
    const Table& table = tensors_[index];
    FileTensor tensor{.name = std::string(table[TensorFields::name]),
                      .info = {},
                      .data = model_.buffer(table[TensorFields::buffer]),
                      .sparsity = table[TensorFields::sparsity],
                      .is_complex = is_complex(index),
                      .is_variable = table[TensorFields::is_variable]};
    const std::string role = text("tensor ", index, " '", tensor.name, "'");
    require<Unsupported>(table[TensorFields::external_buffer] == 0, role, " has its data in another file");
    tensor.info = read_info(table, role);
    tensor.coding = take_channel_coding(table[TensorFields::quantization], tensor.info, role);
    tensor.is_4bit = table[TensorFields::type] == int4_type;
    const Table quantization = table[TensorFields::quantization];
    if (!is_float(tensor.info.type) &&
        quantization[QuantizationFields::details_type] == BlockFields::details_type) {
      tensor.blocks = quantization[QuantizationFields::details];
      require_valid(static_cast<bool>(tensor.blocks), role, " lacks the details of its blocks");
    }
    require<Unsupported>((!tensor.is_4bit && !tensor.blocks) || (!tensor.data.empty() && !tensor.sparsity),
                         role, " has 4 bits or a block quantisation, expected that only of a dense constant");
    require_valid(tensor.data.empty() || tensor.sparsity || tensor.data.size() == tensor.stored_bytes(), role,
                  " has ", tensor.data.size(), " bytes, expected ", tensor.stored_bytes(), " for ",
                  tensor.info);
    if (tensor.sparsity) model_.spend(tensor.info.bytes() / sparse_discount);
    return tensor;
  }

  /// Those of a tensor that has `blocks`.
  BlockScales block_scales(const FileTensor& weights) const {
    BlockScales found{weights.is_4bit ? 4 : 8, weights.blocks[BlockFields::block_size]};
    const Ints shape = weights.blocks[BlockFields::block_shape];
    const bool is_along_rows =
        shape.empty() ||
        (std::ssize(shape) == weights.info.shape.rank() && shape.back() == found.block_size &&
         std::count(shape.begin(), shape.end() - 1, 1) == std::ssize(shape) - 1);
    require<Unsupported>(is_along_rows, "the tensor '", weights.name, "' has blocks of ", shape,
                         ", expected them along its last axis");
    found.scales = plain_values(weights.blocks[BlockFields::scales]);
    if (weights.blocks[BlockFields::zero_points] == no_tensor) return found;
    // LiteRT's kernels ignore them, so there is no telling what a file means by any but 0.
    const std::vector<float> zero_points = plain_values(weights.blocks[BlockFields::zero_points]);
    require<Unsupported>(
        std::cmp_equal(std::count(zero_points.begin(), zero_points.end(), 0.F), zero_points.size()),
        "the tensor '", weights.name, "' has blocks with zero points, expected none");
    return found;
  }

 private:
  std::vector<float> plain_values(std::int32_t index) const {
    const FileTensor list = tensor(checked({index}).front());
    require_valid(!list.sparsity && !list.data.empty() && list.data.size() == list.info.bytes() &&
                      list.info.type != DataType::boolean,
                  "tensor ", index, " is no plain constant, expected one for blocks");
    model_.spend(list.data.size());
    AnyTensor aligned(TensorInfo{list.info.type, list.info.shape});
    std::memcpy(aligned.data(), list.data.data(), list.data.size());
    return centered_values<float>(aligned);
  }

  /// The zeros of a sparse tensor count towards the file's allowance, but for less than other data.
  static constexpr std::size_t sparse_discount = 16;

  static TensorInfo read_info(const Table& table, std::string_view role) {
    const bool has_parts = table[TensorFields::type] == complex_type;
    const std::uint8_t type = has_parts ? 0 : table[TensorFields::type];
    require<Unsupported>(data_type(type) != DataType::none, role, " has element type ", type,
                         " of the schema, expected one of ", data_types(AllTypes{}));
    Ints extents = table[TensorFields::shape];
    if (has_parts) extents.push_back(2);
    require<Unsupported>(extents.size() <= Shape::max_rank, role, " has rank ", extents.size(),
                         ", expected at most ", Shape::max_rank);
    require_valid(std::all_of(extents.begin(), extents.end(), [](int extent) { return extent >= 0; }), role,
                  " has the shape ", extents);
    TensorInfo info{data_type(type), Shape(extents)};
    info.quantization = read_quantization(table[TensorFields::quantization], info, role);
    check_info(info, "the model is damaged", role);
    return info;
  }

  Ints checked(Ints indices, std::int32_t lowest = 0) const {
    for (const std::int32_t index : indices) {
      require_valid(index >= lowest && index < std::ssize(tensors_), "it refers to tensor ", index, " of ",
                    tensors_.size());
    }
    return indices;
  }

  static std::string operator_name(const Table& code) {
    const std::string name = builtin_name(
        std::max<std::int32_t>(code[OperatorCodeFields::short_code], code[OperatorCodeFields::code]));
    return name == "CUSTOM" ? text("custom '", code[OperatorCodeFields::custom_name], "'") : name;
  }

  void read_operators(const Tables& tables, const Tables& codes) {
    require<ResourceError>(tables.size() <= limits().layers, "the model has ", tables.size(),
                           " operators; the limit is ", limits().layers);
    operators_.reserve(tables.size());
    for (const Table& table : tables) {
      const std::uint32_t code = table[OperatorFields::code_index];
      require_valid(code < codes.size(), "it refers to operator code ", code, " of ", codes.size());
      operators_.push_back({.name = operator_name(codes[code]),
                            .inputs = checked(table[OperatorFields::inputs], no_tensor),
                            .outputs = checked(table[OperatorFields::outputs]),
                            .intermediates = checked(table[OperatorFields::intermediates]),
                            .custom_options = table[OperatorFields::custom_options],
                            .options = table[OperatorFields::options],
                            .options_type = table[OperatorFields::options_type],
                            .later_options = table[OperatorFields::later_options]});
    }
  }

  const Model& model_;
  Tables tensors_;
  Ints inputs_;
  Ints outputs_;
  std::vector<FileOperator> operators_;
};

}  // namespace weft::inline v1::detail::tflite

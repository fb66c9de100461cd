#pragma once

// The fields of TensorFlow Lite's schema, version 3, that hold a model's structure. Each operator's options
// are declared beside its converter.

#include <cstdint>
#include <string_view>
#include <vector>

#include "weft/detail/import/tflite/flat_table.hpp"

namespace weft::inline v1::detail::tflite {

using Ints = std::vector<std::int32_t>;
using Tables = std::vector<Table>;

inline constexpr std::string_view file_identifier = "TFL3";
inline constexpr std::uint32_t schema_version = 3;

/// The code of `COMPLEX64` among the schema's element types.
inline constexpr std::uint8_t complex_type = 8;

/// In place of a tensor's index: an optional input that is left out.
inline constexpr std::int32_t no_tensor = -1;

/// The code of `RESOURCE`: the handle of a variable.
inline constexpr std::uint8_t resource_type = 13;

struct ModelFields {
  static constexpr Field<std::uint32_t> version{0};
  static constexpr Field<Tables> operator_codes{1};
  static constexpr Field<Tables> subgraphs{2};
  static constexpr Field<Tables> buffers{4};
  static constexpr Field<Tables> metadata{6};
  static constexpr Field<Tables> signatures{7};
};

struct MetadataFields {
  static constexpr Field<std::string_view> name{0};
  static constexpr Field<std::uint32_t> buffer{1};
};

struct SignatureFields {
  static constexpr Field<Tables> inputs{0};
  static constexpr Field<Tables> outputs{1};
  static constexpr Field<std::string_view> name{2};
  static constexpr Field<std::uint32_t> subgraph{4};
};

struct SignaturePortFields {
  static constexpr Field<std::string_view> name{0};
  static constexpr Field<std::uint32_t> tensor{1};
};

struct SubgraphFields {
  static constexpr Field<Tables> tensors{0};
  static constexpr Field<Ints> inputs{1};
  static constexpr Field<Ints> outputs{2};
  static constexpr Field<Tables> operators{3};
};

struct TensorFields {
  static constexpr Field<Ints> shape{0};
  static constexpr Field<std::uint8_t> type{1};
  static constexpr Field<std::uint32_t> buffer{2};
  static constexpr Field<std::string_view> name{3};
  static constexpr Field<Table> quantization{4};
  static constexpr Field<bool> is_variable{5};
  static constexpr Field<Table> sparsity{6};
  /// The shape, with -1 for each free dimension.
  static constexpr Field<Ints> shape_signature{7};
  static constexpr Field<std::uint32_t> external_buffer{10};
};

/// A buffer holds its data, or gives the place of data that follows the FlatBuffer in the file.
struct BufferFields {
  static constexpr Field<Bytes> data{0};
  static constexpr Field<std::uint64_t> offset{1};
  static constexpr Field<std::uint64_t> size{2};
};

struct QuantizationFields {
  static constexpr Field<std::vector<float>> scales{2};
  static constexpr Field<std::vector<std::int64_t>> zero_points{3};
  static constexpr Field<std::uint8_t> details_type{4};
  static constexpr Field<Table> details{5};
  static constexpr Field<std::int32_t> axis{6};
};

/// The details of a quantisation in blocks. The scales and the zero points are other tensors.
struct BlockFields {
  static constexpr std::uint8_t details_type = 2;
  static constexpr Field<std::int32_t> scales{0};
  static constexpr Field<std::int32_t> zero_points{1};
  static constexpr Field<std::int32_t> block_size{2};
  static constexpr Field<Ints> block_shape{3};
};

/// Old files have only the short code, and new ones cap it at 127: the larger of the two is the code.
struct OperatorCodeFields {
  static constexpr Field<std::int8_t> short_code{0};
  static constexpr Field<std::string_view> custom_name{1};
  static constexpr Field<std::int32_t> code{3};
};

struct OperatorFields {
  static constexpr Field<std::uint32_t> code_index{0};
  static constexpr Field<Ints> inputs{1};
  static constexpr Field<Ints> outputs{2};
  static constexpr Field<std::uint8_t> options_type{3};
  static constexpr Field<Table> options{4};
  static constexpr Field<Bytes> custom_options{5};
  static constexpr Field<Ints> intermediates{8};
  /// The options of the builtins that came after the first union was full.
  static constexpr Field<Table> later_options{12};
};

enum class FusedActivation : std::int8_t { none, relu, relu_n1_to_1, relu6, tanh, sign_bit };

enum class PaddingCode : std::int8_t { same, valid };

}  // namespace weft::inline v1::detail::tflite

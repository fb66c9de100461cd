#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace weft::inline v1::detail::tflite {

struct OptionsType {
  std::string_view builtin;
  std::uint8_t code;
};

/// For each builtin whose converter reads options, the code of their table in the schema's `BuiltinOptions`.
inline constexpr auto options_types = std::to_array<OptionsType>({
    {"ADD", 11},
    {"ARG_MAX", 40},
    {"ARG_MIN", 57},
    {"AVERAGE_POOL_2D", 5},
    {"BATCH_MATMUL", 101},
    {"CALL_ONCE", 103},
    {"CONCATENATION", 10},
    {"CONV_2D", 1},
    {"CONV_3D", 106},
    {"CUMSUM", 102},
    {"DEPTHWISE_CONV_2D", 2},
    {"DEPTH_TO_SPACE", 94},
    {"DIV", 29},
    {"FULLY_CONNECTED", 8},
    {"GATHER", 23},
    {"GELU", 116},
    {"IF", 92},
    {"L2_NORMALIZATION", 12},
    {"L2_POOL_2D", 5},
    {"LEAKY_RELU", 75},
    {"LOCAL_RESPONSE_NORMALIZATION", 13},
    {"LSTM", 14},
    {"MAX_POOL_2D", 5},
    {"MEAN", 27},
    {"MIRROR_PAD", 77},
    {"MUL", 21},
    {"ONE_HOT", 61},
    {"PACK", 59},
    {"REDUCE_ALL", 27},
    {"REDUCE_ANY", 27},
    {"REDUCE_MAX", 27},
    {"REDUCE_MIN", 27},
    {"REDUCE_PROD", 27},
    {"RESHAPE", 17},
    {"RESIZE_BILINEAR", 15},
    {"RESIZE_NEAREST_NEIGHBOR", 74},
    {"SHAPE", 55},
    {"SOFTMAX", 9},
    {"SPACE_TO_DEPTH", 19},
    {"SPLIT", 35},
    {"SPLIT_V", 79},
    {"SQUEEZE", 30},
    {"STRIDED_SLICE", 32},
    {"SUB", 28},
    {"SUM", 27},
    {"TRANSPOSE_CONV", 49},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", 71},
    {"UNPACK", 64},
    {"VAR_HANDLE", 111},
    {"WHILE", 93},
});

/// 0 for a builtin that has no options.
constexpr std::uint8_t options_type_of(std::string_view builtin) {
  for (const OptionsType& type : options_types) {
    if (type.builtin == builtin) return type.code;
  }
  return 0;
}

}  // namespace weft::inline v1::detail::tflite

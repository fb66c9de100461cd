#pragma once

#include <span>
#include <string_view>

#include "weft/detail/operator/definition.hpp"

namespace weft::inline v1::detail {

/// Identifies an operator. Unlike its `Rules`, it costs a program nothing to name.
using OperatorTag = const void*;

template <class Params>
inline char operator_anchor = 0;

template <class Params>
inline constexpr OperatorTag tag_of = &operator_anchor<Params>;

/// A `Definition` as data, so that the code around kernels is compiled once and not once per operator.
struct Rules {
  OperatorTag tag;
  std::string_view name;
  std::span<const DataType> types;
  int input_count;
  int weight_count;
  bool in_place;
  bool takes_blocks;
  bool takes_padded_rows;
  const void* (*copy)(const void* params);
  void (*destroy)(const void* params);
  int (*output_count)(const void* params);
  void (*check_setup)(const void* params, DataType type, Infos weights);
  Shape (*output_shape)(const void* params, const Operands& operands, int index);
  DataType (*output_type)(const void* params, const Operands& operands, int index);
  void (*check_types)(const void* params, const Operands& operands, Infos outputs);
  Index (*macs)(const void* params, const Operands& operands, Infos outputs);
  MovedOutputs (*move_axes)(void* params, const AxisMap& map);
  /// Always false for parameters that cannot be compared.
  bool (*are_equal)(const void* params, const void* others);
};

template <class Params>
const Rules& rules_of();

}  // namespace weft::inline v1::detail

#if WEFT_HEADER_ONLY
#include "weft/detail/operator/rules.ipp"
#endif

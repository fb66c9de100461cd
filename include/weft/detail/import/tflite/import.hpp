#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "weft/detail/import/tflite/convolution.hpp"
#include "weft/detail/import/tflite/elementwise.hpp"
#include "weft/detail/import/tflite/layout.hpp"
#include "weft/detail/import/tflite/recurrent.hpp"
#include "weft/detail/import/tflite/reduction.hpp"
#include "weft/detail/import/tflite/resampling.hpp"
#include "weft/detail/import/tflite/shapes.hpp"
#include "weft/detail/import/tflite/slicing.hpp"

namespace weft::inline v1::detail::tflite {

inline constexpr auto builtin_families = std::to_array<std::span<const Builtin>>({
    convolution_builtins,
    elementwise_builtins,
    layout_builtins,
    recurrent_builtins,
    reduction_builtins,
    resampling_builtins,
    shape_builtins,
    slicing_builtins,
});

/// Null for an operator that has no converter.
inline const Builtin* find_builtin(std::string_view name) {
  for (const std::span<const Builtin> family : builtin_families) {
    for (const Builtin& builtin : family) {
      if (builtin.name == name) return &builtin;
    }
  }
  return nullptr;
}

inline void require_converters(const Model& model) {
  std::set<std::string_view> missing;
  for (const FileOperator& op : model.operators()) {
    if (find_builtin(op.name) == nullptr) missing.insert(op.name);
  }
  require<Unsupported>(missing.empty(), "the model has operators that weft does not support: ", missing);
}

/// `owner` keeps the bytes alive.
inline Graph import_model(Bytes bytes, std::shared_ptr<const void> owner) {
  const Model model(bytes);
  require_converters(model);
  Translation translation(model, std::move(owner));
  for (std::size_t position = 0; const FileOperator& op : model.operators()) {
    find_builtin(op.name)->convert(Node(translation, position++));
  }
  return std::move(translation).finish();
}

}  // namespace weft::inline v1::detail::tflite

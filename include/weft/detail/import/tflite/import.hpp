#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "weft/detail/import/tflite/audio.hpp"
#include "weft/detail/import/tflite/complex.hpp"
#include "weft/detail/import/tflite/convolution.hpp"
#include "weft/detail/import/tflite/detection.hpp"
#include "weft/detail/import/tflite/elementwise.hpp"
#include "weft/detail/import/tflite/indexing.hpp"
#include "weft/detail/import/tflite/layout.hpp"
#include "weft/detail/import/tflite/mediapipe.hpp"
#include "weft/detail/import/tflite/recurrent.hpp"
#include "weft/detail/import/tflite/reduction.hpp"
#include "weft/detail/import/tflite/resampling.hpp"
#include "weft/detail/import/tflite/shapes.hpp"
#include "weft/detail/import/tflite/slicing.hpp"

namespace weft::inline v1::detail::tflite {

inline constexpr auto builtin_families = std::to_array<std::span<const Builtin>>({
    audio_builtins,
    convolution_builtins,
    detection_builtins,
    elementwise_builtins,
    indexing_builtins,
    layout_builtins,
    mediapipe_builtins,
    recurrent_builtins,
    reduction_builtins,
    resampling_builtins,
    shape_builtins,
    slicing_builtins,
});

inline bool has_complex(const Model& model, const Ints& tensors) {
  return std::any_of(tensors.begin(), tensors.end(),
                     [&](std::int32_t index) { return model.is_complex(index); });
}

inline bool has_complex(const Model& model, const FileOperator& op) {
  return has_complex(model, op.inputs) || has_complex(model, op.outputs);
}

inline const Builtin* find_builtin(std::span<const Builtin> family, std::string_view name) {
  for (const Builtin& builtin : family) {
    if (builtin.name == name) return &builtin;
  }
  return nullptr;
}

/// Null for an operator that has no converter.
inline const Builtin* find_builtin(const Model& model, const FileOperator& op) {
  if (has_complex(model, op)) return find_builtin(complex_builtins, op.name);
  for (const std::span<const Builtin> family : builtin_families) {
    if (const Builtin* builtin = find_builtin(family, op.name)) return builtin;
  }
  return nullptr;
}

inline void require_converters(const Model& model) {
  std::set<std::string> missing;
  for (const FileOperator& op : model.operators()) {
    if (find_builtin(model, op) == nullptr)
      missing.insert(op.name + (has_complex(model, op) ? " on complex numbers" : ""));
  }
  require<Unsupported>(missing.empty(), "the model has operators that weft does not support: ", missing);
  require<Unsupported>(!has_complex(model, model.inputs()) && !has_complex(model, model.outputs()),
                       "an input or an output of the model is complex, expected real ones");
}

/// `owner` keeps the bytes alive.
inline Graph import_model(Bytes bytes, std::shared_ptr<const void> owner) {
  const Model model(bytes);
  require_converters(model);
  Translation translation(model, std::move(owner));
  for (std::size_t position = 0; const FileOperator& op : model.operators()) {
    find_builtin(model, op)->convert(Node(translation, position++));
  }
  return std::move(translation).finish();
}

}  // namespace weft::inline v1::detail::tflite

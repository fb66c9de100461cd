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
#include "weft/detail/import/tflite/control_flow.hpp"
#include "weft/detail/import/tflite/convolution.hpp"
#include "weft/detail/import/tflite/detection.hpp"
#include "weft/detail/import/tflite/elementwise.hpp"
#include "weft/detail/import/tflite/entry_point.hpp"
#include "weft/detail/import/tflite/indexing.hpp"
#include "weft/detail/import/tflite/layout.hpp"
#include "weft/detail/import/tflite/mediapipe.hpp"
#include "weft/detail/import/tflite/recurrent.hpp"
#include "weft/detail/import/tflite/reduction.hpp"
#include "weft/detail/import/tflite/resampling.hpp"
#include "weft/detail/import/tflite/shapes.hpp"
#include "weft/detail/import/tflite/slicing.hpp"
#include "weft/detail/import/tflite/state.hpp"

namespace weft::inline v1::detail::tflite {

inline constexpr auto builtin_families = std::to_array<std::span<const Builtin>>({
    audio_builtins,
    control_builtins,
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
    state_builtins,
});

inline bool has_complex(const Subgraph& subgraph, const Ints& tensors) {
  return std::any_of(tensors.begin(), tensors.end(),
                     [&](std::int32_t index) { return subgraph.is_complex(index); });
}

inline bool has_complex(const Subgraph& subgraph, const FileOperator& op) {
  return has_complex(subgraph, op.inputs) || has_complex(subgraph, op.outputs);
}

inline const Builtin* find_builtin(std::span<const Builtin> family, std::string_view name) {
  for (const Builtin& builtin : family) {
    if (builtin.name == name) return &builtin;
  }
  return nullptr;
}

/// Null for an operator that has no converter.
inline const Builtin* find_builtin(const Subgraph& subgraph, const FileOperator& op) {
  if (has_complex(subgraph, op)) return find_builtin(complex_builtins, op.name);
  for (const std::span<const Builtin> family : builtin_families) {
    if (const Builtin* builtin = find_builtin(family, op.name)) return builtin;
  }
  return nullptr;
}

/// Null unless the user has given one for this operator.
inline const CustomConverter* find_custom(const LoadOptions& options, const FileOperator& op) {
  for (const auto& [name, converter] : options.converters) {
    if (op.name == text("custom '", name, "'") && converter) return &converter;
  }
  return nullptr;
}

inline void convert_custom(const Node& node, const CustomConverter& converter) {
  CustomOperator op{.options = node.custom_options()};
  for (int slot = 0; slot < node.input_count(); ++slot)
    op.inputs.push_back(node.has_input(slot) ? node.scaled_input(slot) : Value{});
  for (int slot = 0; slot < node.output_count(); ++slot) op.outputs.push_back(node.file_output(slot).info);
  node.set_outputs(converter(node.graph(), op));
}

/// Lists in one error all that is missing, in a subgraph and in those that it calls.
inline void require_converters(const Model& model, Index entry, const LoadOptions& options) {
  std::set<std::string> missing;
  std::set<Index> seen{entry};
  for (std::vector<Index> pending{entry}; !pending.empty();) {
    const Subgraph subgraph(model, pending.back());
    pending.pop_back();
    for (const FileOperator& op : subgraph.operators()) {
      const bool is_complex = has_complex(subgraph, op);
      if (find_builtin(subgraph, op) == nullptr && (is_complex || find_custom(options, op) == nullptr))
        missing.insert(op.name + (is_complex ? " on complex numbers" : ""));
      for (const Index called : subgraphs_of(op)) {
        if (seen.insert(called).second) pending.push_back(called);
      }
    }
  }
  require<Unsupported>(missing.empty(), "the model has operators that weft does not support: ", missing);
}

inline void convert_operators(Translation& translation) {
  for (std::size_t position = 0; const FileOperator& op : translation.subgraph().operators()) {
    const Node node(translation, position++);
    if (const CustomConverter* const custom = find_custom(translation.import().options, op)) {
      convert_custom(node, *custom);
    } else {
      const Builtin* const builtin = find_builtin(translation.subgraph(), op);
      node.check(builtin != nullptr, "it is in a subgraph that its caller's options do not name");
      builtin->convert(node);
    }
  }
}

inline void add_input(Translation& translation, const FilePort& port) {
  const FileTensor tensor = translation.subgraph().tensor(port.tensor);
  const std::vector<int> free_axes = translation.subgraph().free_axes(port.tensor);
  const Value input = translation.graph().input(port.name, tensor.info, free_axes);
  GraphAccess::layer(translation.graph(), input.layer).alias = port.alias;
  translation.define(port.tensor, input, tensor);
  const bool fixes_batch = tensor.info.shape.rank() > 0 && (free_axes.empty() || free_axes.front() > 0);
  Value& batch_input = translation.target().batch_input;
  if (fixes_batch && !batch_input) batch_input = input;
}

/// `owner` keeps the bytes alive.
inline Graph import_model(Bytes bytes, std::shared_ptr<const void> owner, const LoadOptions& options = {}) {
  const Model model(bytes);
  const EntryPoint entry(model, options.signature);
  require_converters(model, entry.index(), options);
  Import import{model, std::move(owner), options, convert_operators};
  Target target(import);
  Translation translation(import, target, entry.index());
  const Subgraph& subgraph = translation.subgraph();
  require<Unsupported>(
      !has_complex(subgraph, subgraph.inputs()) && !has_complex(subgraph, subgraph.outputs()),
      "an input or an output of the model is complex, expected real ones");
  for (const FilePort& port : entry.inputs(subgraph)) add_input(translation, port);
  translation.convert();
  require_valid(!subgraph.outputs().empty(), "it has no outputs");
  for (const FilePort& port : entry.outputs(subgraph)) {
    const LayerId output = translation.graph().output(port.name, translation.value(port.tensor));
    GraphAccess::layer(translation.graph(), output).alias = port.alias;
  }
  target.resources.finish(target.builder);
  return std::move(target.builder).finish();
}

/// Without an `owner`, or if they are not aligned to 8, the bytes are copied first.
inline Graph load(Bytes bytes, std::shared_ptr<const void> owner, const LoadOptions& options = {}) {
  require<ResourceError>(bytes.size() <= limits().file_bytes, "the model has ", bytes.size(),
                         " bytes; the limit is ", limits().file_bytes);
  if (owner && reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(std::int64_t) == 0)
    return import_model(bytes, std::move(owner), options);
  const auto copy = std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
  return import_model(*copy, copy, options);
}

}  // namespace weft::inline v1::detail::tflite

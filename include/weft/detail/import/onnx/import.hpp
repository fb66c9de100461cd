#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/import/onnx/control_flow.hpp"
#include "weft/detail/import/onnx/convolution.hpp"
#include "weft/detail/import/onnx/dynamic_products.hpp"
#include "weft/detail/import/onnx/einsum.hpp"
#include "weft/detail/import/onnx/elementwise.hpp"
#include "weft/detail/import/onnx/grid_sample.hpp"
#include "weft/detail/import/onnx/indexing.hpp"
#include "weft/detail/import/onnx/layout.hpp"
#include "weft/detail/import/onnx/normalization.hpp"
#include "weft/detail/import/onnx/pooling.hpp"
#include "weft/detail/import/onnx/ports.hpp"
#include "weft/detail/import/onnx/products.hpp"
#include "weft/detail/import/onnx/quantization.hpp"
#include "weft/detail/import/onnx/recurrent.hpp"
#include "weft/detail/import/onnx/reduction.hpp"
#include "weft/detail/import/onnx/resize.hpp"
#include "weft/detail/import/onnx/roi_align.hpp"
#include "weft/detail/import/onnx/runtime_fusions.hpp"
#include "weft/detail/import/onnx/search.hpp"
#include "weft/detail/import/onnx/shapes.hpp"
#include "weft/detail/import/onnx/signals.hpp"
#include "weft/detail/import/onnx/transformer.hpp"

namespace weft::inline v1::detail::onnx {

inline constexpr std::int64_t oldest_opset = 7;
inline constexpr std::int64_t newest_opset = 29;

inline constexpr auto converter_families = std::to_array<std::span<const Converter>>({
    control_converters,       convolution_converters, dynamic_converters,  einsum_converters,
    elementwise_converters,   grid_sample_converters, indexing_converters, layout_converters,
    normalization_converters, pooling_converters,     product_converters,  quantization_converters,
    recurrent_converters,     reduction_converters,   resize_converters,   roi_align_converters,
    search_converters,        shape_converters,       signal_converters,   transformer_converters,
});

/// Null for an operator that has none.
inline const Converter* find_converter(const OperatorName& op, std::int64_t opset) {
  if (op.domain == runtime_domain) {
    for (const Converter& converter : runtime_converters) {
      if (converter.name == op.type) return &converter;
    }
    return nullptr;
  }
  // Not is the same in every opset, so a writer may name the first.
  const bool is_known_opset = opset <= newest_opset && opset >= (op.type == "Not" ? 1 : oldest_opset);
  if (!op.domain.empty() || !is_known_opset) return nullptr;
  for (const std::span<const Converter> family : converter_families) {
    for (const Converter& converter : family) {
      if (converter.name == op.type) return &converter;
    }
  }
  return nullptr;
}

/// Null unless the user has given one, under the operator's name with or without its domain.
inline const CustomConverter* find_custom(const LoadOptions& options, const OperatorName& op) {
  for (const auto& [name, converter] : options.converters) {
    if (converter && (name == op.type || name == text(op))) return &converter;
  }
  return nullptr;
}

/// Lists all that weft lacks for a model: in its graph, in the subgraphs, and in the functions that those
/// call.
class Gaps {
 public:
  static void require_none(const Model& model, const LoadOptions& options) {
    Gaps gaps(model, options);
    for (const auto* ports : {&model.graph.inputs, &model.graph.outputs}) {
      for (const FilePort& port : *ports) {
        const bool is_untyped_output = ports == &model.graph.outputs && port.element.code == 0;
        if (port.element.type() == DataType::none && !is_untyped_output)
          gaps.found_.insert(text("the port '", port.name, "' with ", port.element));
      }
    }
    gaps.search(model.graph, model.opsets);
    while (!gaps.pending_.empty()) {
      const FileFunction& function = *gaps.pending_.back();
      gaps.pending_.pop_back();
      gaps.search(function.body, function.opsets);
    }
    require<Unsupported>(gaps.found_.empty(),
                         "the model has operators or types that weft does not support: ", gaps.found_);
  }

 private:
  Gaps(const Model& model, const LoadOptions& options) : model_(model), options_(options) {}

  void search(const FileGraph& graph, const Opsets& opsets) {
    for (const FileNode& node : graph.nodes) {
      if (find_custom(options_, node.op) != nullptr) continue;
      for (const Attribute& attribute : node.attributes) {
        if (attribute.graph) search(*attribute.graph, opsets);
      }
      if (const auto function = model_.functions.find(node.op); function != model_.functions.end()) {
        if (seen_.insert(&function->second).second) pending_.push_back(&function->second);
      } else {
        check_operator(node, opset_of(opsets, node.op.domain));
      }
    }
  }

  void check_operator(const FileNode& node, std::int64_t opset) {
    const Converter* const converter = find_converter(node.op, opset);
    if (converter == nullptr) {
      found_.insert(text(node.op, " (opset ", opset, ')'));
      return;
    }
    for (const Attribute& attribute : node.attributes) {
      if (!converter->knows(attribute.name))
        found_.insert(text(node.op, " (opset ", opset, ") with the attribute '", attribute.name, "'"));
    }
  }

  const Model& model_;
  const LoadOptions& options_;
  std::set<std::string> found_;
  std::set<const FileFunction*> seen_;
  std::vector<const FileFunction*> pending_;
};

inline void call_custom(const Node& node, const CustomConverter& converter) {
  CustomOperator op{.options = std::as_bytes(std::span(node.file().message))};
  for (int slot = 0; slot < node.input_count(); ++slot) op.inputs.push_back(node.optional(slot).value());
  op.outputs.resize(node.output_count());
  node.bind_results(Terms::of(node.site(), converter(node.site().builder.graph(), op)));
}

/// The function's body takes the node's place.
inline void call_function(const Node& node, const FileFunction& function) {
  const std::vector<std::string_view>& arguments = node.file().inputs;
  require(arguments.size() <= function.body.inputs.size(), "it has ", arguments.size(),
          " inputs, expected at most ", function.body.inputs.size());
  Scope scope(node.scope(), node.file(), function);
  for (std::size_t slot = 0; const FilePort& port : function.body.inputs) {
    const bool is_given = slot < arguments.size() && !arguments[slot].empty();
    scope.define(port.name, is_given ? node.scope().binding(arguments[slot]) : Binding{});
    ++slot;
  }
  node.bind(scope.convert(function.body));
}

/// Drops the constants from an id on that became parameters or were rearranged, so that no filter is held
/// twice.
inline void drop_spent_constants(Graph& graph, LayerId first, const std::vector<Value>& results) {
  for (LayerId id = first; id < graph.id_limit(); ++id) {
    const bool is_unread =
        graph.contains(id) && graph.layer(id).kind == LayerKind::constant && graph.readers({id}).empty();
    if (is_unread && std::find(results.begin(), results.end(), Value{id}) == results.end()) graph.erase(id);
  }
}

inline void convert_node(Scope& scope, const FileNode& file) {
  const Import& import = scope.import();
  const Converter* const converter = find_converter(file.op, scope.opset());
  const auto function = import.model.functions.find(file.op);
  const auto place = [&] { return text("node '", Node(scope, file).site().name, "' (", file.op, "): "); };
  try {
    if (const CustomConverter* const custom = find_custom(import.options, file.op))
      return call_custom(Node(scope, file), *custom);
    if (function != import.model.functions.end()) return call_function(Node(scope, file), function->second);
    const Node node(scope, file, converter->domain);
    const LayerId first = scope.builder().graph().id_limit();
    const Terms results = converter->convert(node);
    if (results.empty()) return;
    node.bind_results(results);
    if (file.op.domain.empty()) scope.note_producer(file);
    drop_spent_constants(scope.builder().graph(), first, results.values());
  } catch (const InvalidArgument& error) {
    fail<GraphValidationError>(place(), error.what());
  } catch (const Unsupported& error) {
    fail<Unsupported>(place(), error.what());
  }
}

/// Converters rely on an input's rank and on its fixed dimensions, so a run with others is refused.
inline void add_input(Scope& scope, const FilePort& port) {
  require_valid(!port.name.empty(), "an input has no name");
  const DeclaredPort declared(port);
  const Value input =
      scope.builder().graph().input(std::string(port.name), declared.info, declared.free_axes);
  scope.define(port.name, {.value = input, .has_open_rank = !port.extents});
  if (!port.extents) return;
  scope.builder().add_check({input}, [extents = *port.extents](const Sizes& sizes) {
    const Shape& found = sizes.inputs[0].shape;
    const auto fits = [](Index extent, Index wanted) { return wanted <= 0 || extent == wanted; };
    if (std::equal(found.begin(), found.end(), extents.begin(), extents.end(), fits)) return;
    std::vector<std::string> wanted;
    for (const Index extent : extents) wanted.push_back(extent > 0 ? text(extent) : "any");
    fail("the input has the shape ", found, ", expected the model's ", wanted);
  });
}

inline Graph import_model(const Source& source, const LoadOptions& options) {
  const Model model = Parser::parse(source.bytes);
  require_no_signature(options);
  Gaps::require_none(model, options);
  Import import{model, source, options, convert_node};
  GraphBuilder builder(import.budget, GraphBuilder::Ports::as_declared);
  Scope scope(import, builder);
  for (const FilePort& port : model.graph.inputs) add_input(scope, port);
  std::set<std::string> names;
  for (std::size_t position = 0; const Binding& result : scope.convert(model.graph)) {
    const FilePort& port = model.graph.outputs[position++];
    const Site site{builder, claim_name(names, std::string(port.name))};
    const Term output = relabel({site, result.value});
    require<GraphValidationError>(port.element.code == 0 || port.element.type() == output.type(),
                                  "the output '", port.name, "' is ", output.type(),
                                  ", expected the model's ", port.element.type());
    builder.graph().output(site.name, output.value());
  }
  return std::move(builder).finish();
}

}  // namespace weft::inline v1::detail::onnx

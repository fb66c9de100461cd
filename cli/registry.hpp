#pragma once

// `weft inspect --registry`. The optimiser asks a backend about each layer that it keeps, fuses or tries,
// also within subgraphs. A registry that holds all for which the answer was yes gives the same answers, and
// so the same network, with the layers that a fusion falls back on at other shapes.

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "cli/header_name.hpp"
#include "cli/session.hpp"
#include "weft/graph/backends/cpu.hpp"

namespace weft::cli {

/// The types for which a network needs each operator, and the fusions.
struct NeededKernels {
  std::map<std::string, std::set<DataType>> operators;
  std::set<DataType> fusions;

  void add(const Operation& operation, DataType type) {
    if (operation.get_if<ReshapeParams>() || operation.get_if<CustomParams>()) return;
    const bool is_fusion = operation.get_if<detail::BottleneckParams>() ||
                           operation.get_if<detail::ResidualConv2dParams>() ||
                           operation.get_if<detail::MapChainParams>();
    (is_fusion ? fusions : operators[std::string(operation.name())]).insert(type);
  }
};

/// All that a user's registry can hold, which leaves out the full backend's chains of mixed maps.
class RecordingBackend final : public Backend {
 public:
  explicit RecordingBackend(NeededKernels& needed) : needed_(&needed) {}

  std::string_view name() const override { return inner_->name(); }

  Support supports(const LayerSignature& layer) const override {
    Support support = inner_->supports(layer);
    if (support) needed_->add(layer.operation, layer.type());
    return support;
  }

  std::unique_ptr<LayerKernel> make_kernel(const LayerSignature& layer, std::span<const AnyConstView> weights,
                                           const CompileOptions& options) const override {
    return inner_->make_kernel(layer, weights, options);
  }

 private:
  std::shared_ptr<const Backend> inner_ = backend(Cpu(), Registry<Cpu>().add_all().add_fusions());
  NeededKernels* needed_;
};

inline std::string type_list(const std::set<DataType>& types) {
  const std::map<DataType, std::string> irregular{
      {DataType::float32, "float"}, {DataType::float16, "weft::half"}, {DataType::boolean, "bool"}};
  std::string list;
  for (const DataType type : types)
    list += text(list.empty() ? "" : ", ",
                 irregular.contains(type) ? irregular.at(type) : text("std::", type, "_t"));
  return list;
}

inline std::string format_registry(Graph graph, const Options& options) {
  NeededKernels needed;
  compile(std::move(graph), {std::make_shared<RecordingBackend>(needed)}, compile_options(options));
  std::set<std::string> headers{"graph/backends/cpu_context.hpp"};
  std::string calls;
  for (const auto& [name, types] : needed.operators) {
    headers.insert("cpu/" + header_of(name));
    calls += text("  registry.add<weft::", name, "Params, ", type_list(types), ">();\n");
  }
  if (!needed.fusions.empty()) {
    headers.insert("cpu/fused.hpp");
    calls += text("  registry.add_fusions<", type_list(needed.fusions), ">();\n");
  }
  const std::string flags =
      text(options.fp16 ? ".fp16 = true" : "", options.fp16 && options.dynamic_quantization ? ", " : "",
           options.dynamic_quantization ? ".dynamic_quantization = true" : "");
  std::string code = text(
      "// The kernels that ", one_line(options.file), " needs, as weft ", WEFT_VERSION, " compiles it:\n",
      "//     weft::compile(graph, {weft::backend(cpu, model_registry())}, {", flags, "});\n\n");
  for (const std::string& header : headers) code += text("#include <weft/", header, ">\n");
  return text(
      code, "\ninline weft::Registry<weft::Cpu> model_registry() {\n  weft::Registry<weft::Cpu> registry;\n",
      calls, "  return registry;\n}\n");
}

}  // namespace weft::cli

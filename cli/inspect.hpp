#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "cli/hardware.hpp"
#include "cli/registry.hpp"
#include "cli/session.hpp"
#include "weft/io/dot.hpp"

namespace weft::cli {

inline std::string format_ports(const std::string& kind, const Graph& graph, LayerKind which) {
  const std::vector<Port> ports = graph.ports(which);
  const std::vector<LayerId> ids = graph.layers(which);
  if (ports.empty()) return "";
  TextTable table({{kind, flush_right}, {"Tensor"}, {"Quantisation"}, {"Name"}});
  for (std::size_t index = 0; const Port& port : ports) {
    const Quantization& quantization = port.info.quantization;
    const Layer& layer = graph.layer(ids[index]);
    const std::string free = layer.free_axes.empty() ? "" : text(", free along ", layer.free_axes);
    table.add_row({text(index++), text(port.info, free),
                   quantization.is_quantized() ? text(quantization) : "-",
                   port.name + (layer.alias.empty() ? "" : text(" (", layer.alias, ')'))});
  }
  return table.str() + '\n';
}

inline std::string format_network(const Network& network, std::size_t constant_bytes) {
  constexpr double million = 1e6;
  TextTable layers(
      {{"Layer", flush_right}, {"Operator"}, {"Shapes"}, {"Backend"}, {"MACs", flush_right}, {"Name"}});
  std::uint64_t macs = 0;
  std::size_t count = 0;
  for (const LayerProfile& layer : network.layers()) {
    layers.add_row({text(count++), layer.op, layer.shapes, layer.backend,
                    layer.macs > 0 ? text(layer.macs) : "-", detail::short_layer_name(layer.name)});
    macs += layer.macs;
  }
  TextTable totals(
      {{"Layers"}, {text(count, " after optimisation, ", network.layers_on_fallback(), " on a fallback")}});
  totals.add_row({"MACs", fixed(static_cast<double>(macs) / million, 2) + " million"});
  totals.add_row({"Weights", mebibytes(constant_bytes) + " as imported"});
  totals.add_row({"Arena", mebibytes(network.arena_bytes())});
  return format_ports("Input", network.graph(), LayerKind::input) +
         format_ports("Output", network.graph(), LayerKind::output) +
         format_ports("Variable", network.graph(), LayerKind::variable) + layers.str() + '\n' + totals.str();
}

inline void inspect_command(const Options& options) {
  Graph graph = load_model(options);
  if (options.registry) return print(format_registry(std::move(graph), options));
  std::size_t constant_bytes = 0;
  for (const LayerId id : graph.layers(LayerKind::constant)) constant_bytes += graph.info({id}).bytes();
  const Network network = compile(std::move(graph), open_backends(options), compile_options(options));
  print(options.dot ? to_dot(network) : format_network(network, constant_bytes));
}

}  // namespace weft::cli

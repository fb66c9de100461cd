#pragma once

#include "weft/io/dot.hpp"

namespace weft::inline v1 {

namespace detail {

/// The length of the UTF-8 sequence that starts some text, or 0 if that is no character that XML allows.
inline std::size_t xml_character_length(std::string_view bytes) {
  constexpr std::array<char32_t, 5> smallest{0, 0x20, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(bytes[0]);
  const auto length = static_cast<std::size_t>(lead < 0x80 ? 1 : std::countl_one(lead));
  if ((lead >= 0x80 && length < 2) || length >= smallest.size() || length > bytes.size()) return 0;
  char32_t code = length == 1 ? lead : lead & (0x7f >> length);
  for (const char byte : bytes.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const bool excluded =
      (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return code < smallest[length] || excluded ? 0 : length;
}

/// A name as the text of an HTML label. One that is too wide for a picture keeps its end, which tells more.
inline std::string label_text(std::string_view name) {
  constexpr std::size_t widest = 60;
  std::string label;
  if (name.size() > widest) {
    label = "...";
    name.remove_prefix(name.size() - widest);
    while (!name.empty() && (name[0] & 0xc0) == 0x80) name.remove_prefix(1);
  }
  while (!name.empty()) {
    const std::size_t length = xml_character_length(name);
    if (length == 0) {
      label += '?';
    } else if (name[0] == '\\') {
      label += "\\\\";  // or Graphviz would expand \N and its like
    } else if (std::string_view("<>&\"'[]").find(name[0]) != std::string_view::npos) {
      label += text("&#", int{name[0]}, ';');
    } else {
      label += name.substr(0, length);
    }
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return label;
}

/// Constants that are weights appear in their readers' labels, and not as nodes.
inline bool is_only_weight(const Graph& graph, LayerId id) {
  if (graph.layer(id).kind != LayerKind::constant) return false;
  for (const InputSlot reader : graph.readers({id})) {
    if (!is_weight(graph.layer(reader.layer), reader.slot)) return false;
  }
  return !graph.readers({id}).empty();
}

/// Where a layer runs, for its label.
struct DotStyle {
  std::string_view backend{};
  std::string_view color = "#eeeeee";
};

inline std::string dot_node(const Graph& graph, LayerId id, const DotStyle& style) {
  const Layer& layer = graph.layer(id);
  std::string rows;
  const auto add_row = [&](std::string_view words, std::string_view font) {
    if (!words.empty()) rows += text("<tr><td><font ", font, '>', label_text(words), "</font></td></tr>");
  };
  constexpr std::string_view small = R"(point-size="9" color="#555555")";
  add_row(layer.name, small);
  for (int slot = layer.first_weight(); slot < layer.first_size(); ++slot) {
    if (layer.inputs[slot]) add_row(text("weights ", graph.info(layer.inputs[slot])), small);
  }
  for (const TensorInfo& output : layer.outputs) add_row(to_string(output), R"(point-size="11")");
  return text("  n", id, R"( [label=<<table border="1" cellborder="0" cellspacing="0"><tr><td bgcolor=")",
              style.color, "\"><b>", layer.type_name(), "</b>", style.backend.empty() ? "" : " on ",
              label_text(style.backend), "</td></tr>", rows, "</table>>];\n");
}

inline std::string dot_graph(const Graph& graph, FunctionRef<DotStyle(LayerId)> style_of) {
  std::string nodes;
  std::string edges;
  for (LayerId id = 0; id < graph.id_limit(); ++id) {
    if (!graph.contains(id) || is_only_weight(graph, id)) continue;
    const Layer& layer = graph.layer(id);
    nodes += dot_node(graph, id, style_of(id));
    for (int slot = 0; slot < std::ssize(layer.inputs); ++slot) {
      const Value input = layer.inputs[slot];
      if (!input || is_only_weight(graph, input.layer)) continue;
      const bool no_data =
          layer.kind == LayerKind::variable || (layer.kind == LayerKind::assignment && slot == 1);
      edges +=
          text("  n", input.layer, " -> n", id, no_data ? " [style=dashed]" : "",
               graph.layer(input.layer).outputs.size() > 1 ? text(" [label=", input.slot, ']') : "", ";\n");
    }
  }
  return text("digraph weft {\n  node [shape=plain, fontname=Helvetica];\n  edge [fontname=Helvetica];\n",
              nodes, edges, "}\n");
}

}  // namespace detail

WEFT_BODY std::string to_dot(const Graph& graph) {
  return detail::dot_graph(graph, [](LayerId /*id*/) { return detail::DotStyle{}; });
}

WEFT_BODY std::string to_dot(const Network& network) {
  return detail::dot_graph(network.graph(), [&](LayerId id) {
    constexpr std::array colors{"#a6cee3", "#fdbf6f", "#b2df8a", "#cab2d6", "#fb9a99"};
    const Backend* const backend = network.backend_of(id);
    if (backend == nullptr) return detail::DotStyle{};
    std::size_t position = 0;
    while (network.backends()[position].get() != backend) ++position;
    return detail::DotStyle{backend->name(), colors[position % colors.size()]};
  });
}

}  // namespace weft::inline v1

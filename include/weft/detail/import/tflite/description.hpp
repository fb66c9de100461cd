#pragma once

// A model's metadata is a FlatBuffer of its own within the file. The files that it names, such as labels, are
// in a zip archive at the end.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/import/common/zip_archive.hpp"
#include "weft/detail/import/tflite/entry_point.hpp"
#include "weft/detail/profile/scanning.hpp"
#include "weft/model.hpp"

namespace weft::inline v1::detail::tflite {

struct ModelMetadataFields {
  static constexpr std::array<std::pair<std::string_view, Field<std::string_view>>, 5> texts{
      {{"name", {0}}, {"description", {1}}, {"version", {2}}, {"author", {4}}, {"license", {5}}}};
  static constexpr Field<Tables> subgraphs{3};
};

struct SubgraphMetadataFields {
  static constexpr Field<Tables> inputs{2};
  static constexpr Field<Tables> outputs{3};
};

struct TensorMetadataFields {
  static constexpr Field<Tables> files{6};
};

struct AssociatedFileFields {
  enum class Kind : std::int8_t { unknown, descriptions, axis_labels, value_labels };

  static constexpr Field<std::string_view> name{0};
  static constexpr Field<Kind> kind{2};
};

/// One label a line. A blank line is a class with no name, unless it is at the end.
inline std::vector<std::string> split_labels(std::string_view rest) {
  tracing::consume_prefix(rest, tracing::byte_order_mark);
  std::vector<std::string> labels;
  while (!rest.empty()) labels.emplace_back(tracing::trimmed(tracing::take_line(rest)));
  while (!labels.empty() && labels.back().empty()) labels.pop_back();
  return labels;
}

/// Gives ports the labels of the first such file that each names. Any others hold translations.
inline void add_labels(std::vector<PortDescription>& ports, const Tables& tensors,
                       const ZipArchive& archive) {
  using Kind = AssociatedFileFields::Kind;
  std::size_t allowance = 16 << 20;
  for (std::size_t position = 0; position < std::min(ports.size(), tensors.size()); ++position) {
    for (const Table& file : tensors[position][TensorMetadataFields::files]) {
      const Kind kind = file[AssociatedFileFields::kind];
      if (kind != Kind::axis_labels && kind != Kind::value_labels) continue;
      const std::string name(file[AssociatedFileFields::name]);
      const std::optional<std::string> content = archive.read(name, allowance);
      require_valid(content.has_value(), "its metadata names the file ", name, ", which it does not hold");
      allowance -= content->size();
      ports[position].labels = split_labels(*content);
      break;
    }
  }
}

inline void add_metadata(ModelDescription& description, const Model& model, Index subgraph,
                         Bytes whole_file) {
  const Bytes stored = model.metadata("TFLITE_METADATA");
  if (stored.empty()) return;
  const std::vector<std::byte> aligned(stored.begin(), stored.end());
  FlatFile file(aligned);
  const Table root = Table::root(file);
  for (const auto& [key, field] : ModelMetadataFields::texts) {
    if (!root[field].empty()) description.metadata.emplace(key, root[field]);
  }
  const Tables subgraphs = root[ModelMetadataFields::subgraphs];
  if (subgraph >= std::ssize(subgraphs)) return;
  const ZipArchive archive(whole_file);
  add_labels(description.inputs, subgraphs[subgraph][SubgraphMetadataFields::inputs], archive);
  add_labels(description.outputs, subgraphs[subgraph][SubgraphMetadataFields::outputs], archive);
}

/// The bytes are aligned to 8.
inline ModelDescription describe(Bytes bytes, const LoadOptions& options) {
  const Model model(bytes);
  const EntryPoint entry(model, options.signature);
  const Subgraph subgraph(model, entry.index());
  const auto describe_ports = [&](const std::vector<FilePort>& ports) {
    std::vector<PortDescription> described;
    for (const FilePort& port : ports)
      described.push_back(
          {port.name, port.alias, subgraph.tensor(port.tensor).info, subgraph.free_axes(port.tensor)});
    return described;
  };
  ModelDescription description{describe_ports(entry.inputs(subgraph)),
                               describe_ports(entry.outputs(subgraph))};
  for (const Signature& signature : model.signatures()) description.signatures.push_back(signature.name);
  if (options.read_metadata) add_metadata(description, model, entry.index(), bytes);
  return description;
}

}  // namespace weft::inline v1::detail::tflite

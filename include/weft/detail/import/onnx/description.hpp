#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weft/detail/import/onnx/ports.hpp"
#include "weft/model.hpp"

namespace weft::inline v1::detail::onnx {

inline ModelDescription describe(std::span<const std::byte> bytes, const LoadOptions& options) {
  const Model model = Parser::parse(bytes);
  require_no_signature(options);
  const auto describe_ports = [](const std::vector<FilePort>& ports) {
    std::vector<PortDescription> described;
    for (const FilePort& port : ports) {
      const DeclaredPort declared(port);
      described.push_back(
          {.name = std::string(port.name), .info = declared.info, .free_axes = declared.free_axes});
    }
    return described;
  };
  ModelDescription description{describe_ports(model.graph.inputs), describe_ports(model.graph.outputs)};
  const auto note = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) description.metadata.emplace(key, value);
  };
  for (const auto& [key, value] : model.metadata) note(key, value);
  note("name", model.graph.name);
  note("description", model.description);
  note("version", model.version != 0 ? text(model.version) : "");
  for (const std::string_view key : {"author", "license"}) {
    if (const auto found = model.metadata.find(text("model_", key)); found != model.metadata.end())
      note(key, found->second);
  }
  return description;
}

}  // namespace weft::inline v1::detail::onnx

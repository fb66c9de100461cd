#pragma once

// Loads and describes models of any format that weft reads. Needs libzip, and the headers of FlatBuffers and
// protozero.

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "weft/detail/core/linkage.hpp"
#include "weft/graph/graph.hpp"
#include "weft/io/load_options.hpp"

namespace weft::inline v1 {

/// Reads a model, whose format is told by its content. It raises what `load_tflite` and `load_onnx` do.
///
/// The file is mapped and not copied. `compile` gives its pages back as it packs them, so a model is never in
/// memory twice. The file must stay as it is for as long as the graph, or a copy of it, lives.
WEFT_BODY Graph load_model(const std::filesystem::path& path, const LoadOptions& options = {});

/// Copies the bytes first.
WEFT_BODY Graph load_model(std::span<const std::byte> bytes, const LoadOptions& options = {});
WEFT_BODY Graph load_model(std::span<const std::uint8_t> bytes, const LoadOptions& options = {});

struct PortDescription {
  /// The two names to which the port answers. The second may be empty.
  std::string name{};
  std::string alias{};
  /// As the file declares it. An output's shape may be missing there.
  TensorInfo info{};
  /// The axes whose extents in `info` are only examples.
  std::vector<int> free_axes{};
  /// The labels that the file holds for the tensor's classes.
  std::vector<std::string> labels{};
};

struct ModelDescription {
  std::vector<PortDescription> inputs{};
  std::vector<PortDescription> outputs{};
  std::vector<std::string> signatures{};
  /// Those of "name", "description", "version", "author" and "license" that the file gives, and all the
  /// `metadata_props` of an ONNX model.
  std::map<std::string, std::string> metadata{};
};

/// Describes the graph that `load_model` would give, even if weft lacks some of its operators. It needs
/// libzip.
WEFT_BODY ModelDescription describe_model(const std::filesystem::path& path, const LoadOptions& options = {});
WEFT_BODY ModelDescription describe_model(std::span<const std::byte> bytes, const LoadOptions& options = {});
WEFT_BODY ModelDescription describe_model(std::span<const std::uint8_t> bytes,
                                          const LoadOptions& options = {});

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/import/describe_model.ipp"
#include "weft/detail/import/load_model.ipp"
#endif

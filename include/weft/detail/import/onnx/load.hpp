#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>

#include "weft/detail/core/linkage.hpp"
#include "weft/graph/graph.hpp"
#include "weft/io/load_options.hpp"

namespace weft::inline v1::detail::onnx {

/// The bytes of a model.
struct Source {
  std::span<const std::byte> bytes;
  /// Keeps them alive for the constants that point into them. Without one, each constant is copied, and so is
  /// each of external data.
  std::shared_ptr<const void> owner{};
  /// The file that they came from, beside which external data lies.
  std::filesystem::path path{};
};

/// The format has no identifier, but writers start with the model's first field, the version of the format.
inline bool looks_like_onnx(std::span<const std::byte> bytes) {
  constexpr std::byte first_field_as_integer{0x08};
  return !bytes.empty() && bytes[0] == first_field_as_integer;
}

WEFT_BODY Graph load(const Source& source, const LoadOptions& options);

}  // namespace weft::inline v1::detail::onnx

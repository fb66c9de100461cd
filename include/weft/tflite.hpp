#pragma once

// Reads TensorFlow Lite models. Needs FlatBuffers' headers.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "weft/core/file.hpp"
#include "weft/core/huge_pages.hpp"
#include "weft/graph.hpp"
#include "weft/io/tflite/import.hpp"

namespace weft::inline v1 {

/// The main subgraph of a `.tflite` model. Inputs and outputs keep the model's order and its tensors' names.
/// Shapes that the model computes are worked out once, for the input shapes in the file.
///
/// Raises `FileError` for a file that is not a sound model, `GraphValidationError` for an operator whose
/// tensors do not fit it, and `Unsupported`, with all of their names, for operators that weft lacks.
///
/// With an `owner` that keeps the bytes alive and unchanged, such as a memory mapping, constants point into
/// them. Without one, or if they are not aligned to 8, the bytes are copied first.
inline Graph load_tflite(std::span<const std::byte> bytes, std::shared_ptr<const void> owner = nullptr) {
  detail::require<ResourceError>(bytes.size() <= limits().file_bytes, "the model has ", bytes.size(),
                                 " bytes; the limit is ", limits().file_bytes);
  if (owner && reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(std::int64_t) == 0) {
    return detail::tflite::import_model(bytes, std::move(owner));
  }
  const auto copy = std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
  return detail::tflite::import_model(*copy, copy);
}

inline Graph load_tflite(std::span<const std::uint8_t> bytes, std::shared_ptr<const void> owner = nullptr) {
  return load_tflite(std::as_bytes(bytes), std::move(owner));
}

/// Reads the file once. The graph's constants share that memory.
inline Graph load_tflite(const std::filesystem::path& path) {
  const auto make = [](std::size_t size) {
    return detail::Buffer(size, std::make_shared<detail::HugePageAllocator>());
  };
  const auto file =
      std::make_shared<const detail::Buffer>(detail::read_file_into(path, limits().file_bytes, make));
  return load_tflite(std::span<const std::byte>(file->data(), file->size()), file);
}

}  // namespace weft::inline v1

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
#include "weft/detail/core/linkage.hpp"
#include "weft/graph.hpp"

namespace weft::inline v1 {

/// The main subgraph of a `.tflite` model. Inputs and outputs keep the model's order and its tensors' names.
/// For another signature, or custom operators of your own, see <weft/model.hpp>.
///
/// Raises `FileError` for a file that is not a sound model, `GraphValidationError` for an operator whose
/// tensors do not fit it, and `Unsupported`, with all of their names, for operators that weft lacks.
///
/// With an `owner` that keeps the bytes alive and unchanged, such as a memory mapping, constants point into
/// them. Without one, or if they are not aligned to 8, the bytes are copied first.
WEFT_BODY Graph load_tflite(std::span<const std::byte> bytes, std::shared_ptr<const void> owner = nullptr);

WEFT_BODY Graph load_tflite(std::span<const std::uint8_t> bytes, std::shared_ptr<const void> owner = nullptr);

/// Reads the file once. The graph's constants share that memory.
WEFT_BODY Graph load_tflite(const std::filesystem::path& path);

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/import/tflite/load.ipp"
#endif

#pragma once

// Reads ONNX models. Needs protozero's headers, and with them exceptions.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include "weft/detail/core/linkage.hpp"
#include "weft/graph/graph.hpp"

namespace weft::inline v1 {

/// The graph of an `.onnx` model. Inputs and outputs keep the model's names, order, types and layout. For
/// custom operators of your own, see <weft/model.hpp>.
///
/// Raises `FileError` for a file that is not a sound model, `GraphValidationError` for an operator whose
/// tensors do not fit it, and `Unsupported`, with all of their names and opsets, for operators that weft
/// lacks.
///
/// With an `owner` that keeps the bytes alive and unchanged, such as a memory mapping, the constants that are
/// aligned point into them. The others are copied. A model with external data must be loaded by its path.
WEFT_BODY Graph load_onnx(std::span<const std::byte> bytes, std::shared_ptr<const void> owner = nullptr);
WEFT_BODY Graph load_onnx(std::span<const std::uint8_t> bytes, std::shared_ptr<const void> owner = nullptr);

/// The graph keeps nothing of the file, which may then change. `load_model` spares it that copy. External
/// data must lie in the model's folder.
WEFT_BODY Graph load_onnx(const std::filesystem::path& path);

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/import/onnx/load.ipp"
#endif

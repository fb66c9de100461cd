#pragma once

#include <cstddef>
#include <span>

#include "weft/detail/import/onnx/load.hpp"
#include "weft/detail/import/tflite/model.hpp"

namespace weft::inline v1::detail {

/// Tells the two formats apart, and fails for a file that is of neither.
inline bool is_onnx(std::span<const std::byte> bytes) {
  if (tflite::has_identifier(bytes)) return false;
  require<FileError>(onnx::looks_like_onnx(bytes),
                     "the file is not a TensorFlow Lite model, nor an ONNX model");
  return true;
}

}  // namespace weft::inline v1::detail

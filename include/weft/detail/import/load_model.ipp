#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include "weft/detail/core/mapped_file.hpp"
#include "weft/detail/import/model_format.hpp"
#include "weft/detail/import/tflite/import.hpp"
#include "weft/model.hpp"
#include "weft/onnx.hpp"

namespace weft::inline v1 {

WEFT_BODY Graph load_model(const std::filesystem::path& path, const LoadOptions& options) {
  const auto file = std::make_shared<const detail::MappedFile>(path, limits().file_bytes);
  if (detail::is_onnx(file->bytes())) return detail::onnx::load({file->bytes(), file, path}, options);
  return detail::tflite::load(file->bytes(), file, options);
}

WEFT_BODY Graph load_model(std::span<const std::byte> bytes, const LoadOptions& options) {
  if (detail::is_onnx(bytes)) return detail::onnx::load({bytes}, options);
  return detail::tflite::load(bytes, nullptr, options);
}

WEFT_BODY Graph load_model(std::span<const std::uint8_t> bytes, const LoadOptions& options) {
  return load_model(std::as_bytes(bytes), options);
}

}  // namespace weft::inline v1

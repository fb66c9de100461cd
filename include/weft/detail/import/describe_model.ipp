#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "weft/detail/core/mapped_file.hpp"
#include "weft/detail/import/model_format.hpp"
#include "weft/detail/import/onnx/description.hpp"
#include "weft/detail/import/tflite/description.hpp"
#include "weft/model.hpp"

namespace weft::inline v1 {

WEFT_BODY ModelDescription describe_model(const std::filesystem::path& path, const LoadOptions& options) {
  return describe_model(detail::MappedFile(path, limits().file_bytes).bytes(), options);
}

WEFT_BODY ModelDescription describe_model(std::span<const std::byte> bytes, const LoadOptions& options) {
  if (detail::is_onnx(bytes)) return detail::onnx::describe(bytes, options);
  if (reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(std::int64_t) == 0)
    return detail::tflite::describe(bytes, options);
  return detail::tflite::describe(std::vector<std::byte>(bytes.begin(), bytes.end()), options);
}

WEFT_BODY ModelDescription describe_model(std::span<const std::uint8_t> bytes, const LoadOptions& options) {
  return describe_model(std::as_bytes(bytes), options);
}

}  // namespace weft::inline v1

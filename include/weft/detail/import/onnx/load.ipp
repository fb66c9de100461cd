#pragma once

#include "weft/detail/import/onnx/import.hpp"
#include "weft/onnx.hpp"

namespace weft::inline v1 {

WEFT_BODY Graph detail::onnx::load(const Source& source, const LoadOptions& options) {
  return import_model(source, options);
}

WEFT_BODY Graph load_onnx(std::span<const std::byte> bytes, std::shared_ptr<const void> owner) {
  return detail::onnx::load({bytes, std::move(owner)}, {});
}

WEFT_BODY Graph load_onnx(std::span<const std::uint8_t> bytes, std::shared_ptr<const void> owner) {
  return load_onnx(std::as_bytes(bytes), std::move(owner));
}

WEFT_BODY Graph load_onnx(const std::filesystem::path& path) {
  return detail::onnx::load({detail::MappedFile(path, limits().file_bytes).bytes(), nullptr, path}, {});
}

}  // namespace weft::inline v1

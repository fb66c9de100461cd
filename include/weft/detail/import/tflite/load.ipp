#pragma once

#include "weft/detail/core/huge_pages.hpp"
#include "weft/detail/import/tflite/import.hpp"
#include "weft/tflite.hpp"

namespace weft::inline v1 {

WEFT_BODY Graph load_tflite(std::span<const std::byte> bytes, std::shared_ptr<const void> owner) {
  return detail::tflite::load(bytes, std::move(owner));
}

WEFT_BODY Graph load_tflite(std::span<const std::uint8_t> bytes, std::shared_ptr<const void> owner) {
  return load_tflite(std::as_bytes(bytes), std::move(owner));
}

WEFT_BODY Graph load_tflite(const std::filesystem::path& path) {
  const auto make = [](std::size_t size) {
    return detail::Buffer(size, std::make_shared<detail::HugePageAllocator>());
  };
  const auto file =
      std::make_shared<const detail::Buffer>(detail::read_file_into(path, limits().file_bytes, make));
  return load_tflite(std::span<const std::byte>(file->data(), file->size()), file);
}

}  // namespace weft::inline v1

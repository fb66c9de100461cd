#pragma once

#include "weft/detail/core/huge_pages.hpp"
#include "weft/detail/import/tflite/import.hpp"
#include "weft/tflite.hpp"

namespace weft::inline v1 {

WEFT_BODY Graph load_tflite(std::span<const std::byte> bytes, std::shared_ptr<const void> owner) {
  detail::require<ResourceError>(bytes.size() <= limits().file_bytes, "the model has ", bytes.size(),
                                 " bytes; the limit is ", limits().file_bytes);
  if (owner && reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(std::int64_t) == 0) {
    return detail::tflite::import_model(bytes, std::move(owner));
  }
  const auto copy = std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
  return detail::tflite::import_model(*copy, copy);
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

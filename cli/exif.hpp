#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace weft::cli {

/// How a photograph's stored pixels lie relative to the upright picture: first flip, then swap the axes.
struct Orientation {
  bool flip_rows = false;
  bool flip_columns = false;
  bool transpose = false;
};

/// Cameras store the pixels as the sensor lay, and say in an Exif tag how to turn them. stb_image ignores it.
inline Orientation exif_orientation(std::string_view file) {
  constexpr std::string_view signature("Exif\0\0", 6);
  constexpr std::size_t entry_bytes = 12;
  constexpr std::size_t value_offset = 8;
  constexpr std::uint32_t orientation_tag = 0x112;
  const std::size_t start = file.find(signature);
  if (start == std::string_view::npos) return {};
  const std::string_view tiff = file.substr(start + signature.size());
  const auto number = [&](std::size_t offset, std::size_t bytes) {
    std::uint32_t value = 0;
    for (std::size_t byte = 0; byte < bytes && offset + bytes <= tiff.size(); ++byte) {
      const std::size_t place = tiff.starts_with("II") ? bytes - 1 - byte : byte;
      value = value << CHAR_BIT | static_cast<unsigned char>(tiff[offset + place]);
    }
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t index = 0; index < number(directory, 2); ++index) {
    const std::size_t entry = directory + 2 + index * entry_bytes;
    if (number(entry, 2) != orientation_tag) continue;
    const std::uint32_t code = number(entry + value_offset, 2);
    return {.flip_rows = code == 3 || code == 4 || code == 6 || code == 7,
            .flip_columns = code == 2 || code == 3 || code == 7 || code == 8,
            .transpose = code >= 5 && code <= 8};
  }
  return {};
}

}  // namespace weft::cli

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

/// An unsigned number in a file, or 0 if it lies past the end.
inline std::uint32_t number_at(std::string_view data, std::size_t offset, std::size_t bytes,
                               bool little_endian = false) {
  std::uint32_t value = 0;
  for (std::size_t byte = 0; byte < bytes && offset + bytes <= data.size(); ++byte) {
    const std::size_t place = little_endian ? bytes - 1 - byte : byte;
    value = value << CHAR_BIT | static_cast<unsigned char>(data[offset + place]);
  }
  return value;
}

/// What comes before the Exif data in a JPEG file.
inline constexpr std::string_view exif_signature("Exif\0\0", 6);

inline std::string_view jpeg_exif(std::string_view file) {
  const std::size_t start = file.find(exif_signature);
  return start == std::string_view::npos ? "" : file.substr(start + exif_signature.size());
}

/// After its signature, a PNG file is chunks of four fields: length, type, data and checksum. Some writers
/// start the Exif chunk as they would in a JPEG file.
inline std::string_view png_exif(std::string_view file) {
  constexpr std::size_t signature_bytes = 8;
  constexpr std::size_t field = 4;
  for (std::size_t chunk = signature_bytes; chunk + 3 * field <= file.size();) {
    const std::string_view data = file.substr(chunk + 2 * field, number_at(file, chunk, field));
    if (file.substr(chunk + field, field) == "eXIf")
      return data.starts_with(exif_signature) ? jpeg_exif(data) : data;
    chunk += data.size() + 3 * field;
  }
  return {};
}

/// Cameras store the pixels as the sensor lay, and say in an Exif tag how to turn them. stb_image ignores it.
inline Orientation exif_orientation(std::string_view file) {
  constexpr std::size_t entry_bytes = 12;
  constexpr std::size_t value_offset = 8;
  constexpr std::uint32_t orientation_tag = 0x112;
  const std::string_view tiff = file.starts_with("\x89PNG") ? png_exif(file) : jpeg_exif(file);
  const auto number = [&](std::size_t offset, std::size_t bytes) {
    return number_at(tiff, offset, bytes, tiff.starts_with("II"));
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

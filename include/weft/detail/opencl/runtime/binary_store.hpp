#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "weft/core/file.hpp"

namespace weft::inline v1::detail {

/// FNV-1a, as decimal text.
inline std::string fingerprint(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return text(hash);
}

/// Program binaries in a folder, which any number of processes may share. A file holds its whole key, a
/// checksum and the binary, and appears whole or not at all. Whatever goes wrong is only a miss.
class BinaryStore {
 public:
  /// With an empty path, nothing is kept.
  explicit BinaryStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool enabled() const { return !folder_.empty(); }

  /// The binary saved under a key, or nothing.
  std::string load(std::string_view key) const {
    std::error_code error;
    const std::filesystem::path path = path_of(key);
    if (!std::filesystem::is_regular_file(path, error)) return {};
    std::ifstream stream(path, std::ios::binary | std::ios::ate);
    const std::streamoff size = stream.tellg();  // of the open file: a writer may have replaced the path's
    if (size < 0 || size > max_file_bytes) return {};
    std::string file(size, '\0');
    stream.seekg(0).read(file.data(), size);
    const std::size_t line_end = file.find('\n', key.size());
    if (line_end == std::string::npos) return {};
    std::string binary = file.substr(line_end + 1);
    return file.starts_with(header(key, binary)) ? binary : std::string();
  }

  /// Returns whether the binary was written.
  bool save(std::string_view key, std::string_view binary) const {
    std::error_code error;
    std::filesystem::create_directories(folder_, error);
    return !error && !try_write_file(path_of(key), text(header(key, binary), binary));
  }

 private:
  static constexpr std::streamoff max_file_bytes = 1 << 28;

  static std::string header(std::string_view key, std::string_view binary) {
    return text(key, " checksum ", fingerprint(binary), '\n');
  }

  std::filesystem::path path_of(std::string_view key) const {
    return folder_ / text(fingerprint(key), ".bin");
  }

  std::filesystem::path folder_;
};

}  // namespace weft::inline v1::detail

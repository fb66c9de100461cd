#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "weft/core/error.hpp"

#if !defined(WEFT_NO_LIBZIP)
#include <zip.h>
#endif

namespace weft::inline v1::detail {

#if defined(WEFT_NO_LIBZIP)

struct ZipArchive {
  explicit ZipArchive(std::span<const std::byte> /*bytes*/) {}

  static std::optional<std::string> read(const std::string& name, std::size_t /*max_bytes*/) {
    fail<Unsupported>("cannot read the embedded file ", name, ": weft was built without libzip");
  }
};

#else

/// A zip archive in memory, which other data may precede.
class ZipArchive {
 public:
  explicit ZipArchive(std::span<const std::byte> bytes) {
    zip_source_t* const source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    require<ResourceError>(source != nullptr, "could not allocate the reader of an archive");
    archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (!archive_) zip_source_free(source);
  }

  /// Nothing if the archive has no such file, or there is no archive.
  std::optional<std::string> read(const std::string& name, std::size_t max_bytes) const {
    zip_stat_t status{};
    if (!archive_ || zip_stat(archive_.get(), name.c_str(), 0, &status) != 0) return std::nullopt;
    require<ResourceError>(status.size <= max_bytes, "the embedded file ", name, " has ", status.size,
                           " bytes; the limit is ", max_bytes);
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(archive_.get(), status.index, 0), zip_fclose);
    // Reading past the end is what has the checksum tested.
    std::string content(status.size, '\0');
    char beyond = 0;
    const bool is_whole =
        file && std::cmp_equal(zip_fread(file.get(), content.data(), content.size()), content.size()) &&
        zip_fread(file.get(), &beyond, 1) == 0;
    require<FileError>(is_whole, "the embedded file ", name, " is damaged");
    return content;
  }

 private:
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
};

#endif

}  // namespace weft::inline v1::detail

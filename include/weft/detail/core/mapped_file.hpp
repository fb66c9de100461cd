#pragma once

#include <sys/mman.h>
#include <filesystem>
#include <span>

#include "weft/core/file.hpp"
#include "weft/detail/core/mapped_pages.hpp"

namespace weft::inline v1::detail {

/// A file in memory, read only as it is touched. Another process must not cut it short meanwhile.
class MappedFile {
 public:
  MappedFile(const std::filesystem::path& path, std::uintmax_t max_bytes) {
    const OpenFile file = open_to_read(path, max_bytes);
    if (file.size == 0) return;
    void* const memory = mmap(nullptr, file.size, PROT_READ, MAP_PRIVATE, fileno(file.stream.get()), 0);
    if (memory == MAP_FAILED) fail_to_read(path, last_system_error());
    bytes_ = {static_cast<const std::byte*>(memory), file.size};
    MappedPages::all().add(bytes_);
  }

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  ~MappedFile() {
    if (bytes_.empty()) return;
    MappedPages::all().remove(bytes_);
    munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
  }

  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  std::span<const std::byte> bytes_;
};

}  // namespace weft::inline v1::detail

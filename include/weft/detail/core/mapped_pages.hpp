#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "weft/detail/core/mutex.hpp"

#if WEFT_POSIX
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace weft::inline v1::detail {

/// The files that are mapped, read-only, into this process. Their pages count towards its memory once they
/// have been read, and can be given back at any time, since the system reads them again if need be.
class MappedPages {
 public:
  static MappedPages& all() {
    static MappedPages& pages = *new MappedPages;  // a static graph may outlive any static object
    return pages;
  }

  void add(std::span<const std::byte> file) {
    const std::lock_guard lock(mutex_);
    files_.push_back(file);
  }

  void remove(std::span<const std::byte> file) {
    const std::lock_guard lock(mutex_);
    std::erase_if(files_, [&](std::span<const std::byte> known) { return known.data() == file.data(); });
  }

  /// Gives back the whole pages among these bytes, if they lie in such a file.
  void release([[maybe_unused]] const void* data, [[maybe_unused]] std::size_t bytes) {
#if WEFT_POSIX
    constexpr std::size_t worth_a_call = 1 << 16;
    if (bytes < worth_a_call) return;
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::lock_guard lock(mutex_);
    for (const std::span<const std::byte> file : files_) {
      const std::size_t offset =
          reinterpret_cast<std::uintptr_t>(data) - reinterpret_cast<std::uintptr_t>(file.data());
      if (offset >= file.size()) continue;
      const std::size_t first = (offset + page - 1) / page * page;
      const std::size_t last = (offset + bytes) / page * page;
      if (first < last) madvise(const_cast<std::byte*>(file.data()) + first, last - first, MADV_DONTNEED);
    }
#endif
  }

 private:
  Mutex mutex_;
  std::vector<std::span<const std::byte>> files_;
};

}  // namespace weft::inline v1::detail

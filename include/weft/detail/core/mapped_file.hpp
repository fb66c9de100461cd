#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "weft/core/file.hpp"
#include "weft/detail/core/buffer.hpp"
#include "weft/detail/core/mapped_pages.hpp"

namespace weft::inline v1::detail {

/// A file in memory, read only as it is touched. Another process must not cut it short meanwhile. A system
/// that cannot map files reads all of it at once.
class MappedFile {
 public:
  MappedFile(const std::filesystem::path& path, std::uintmax_t max_bytes) {
    const OpenFile file = open_to_read(path, max_bytes);
    size_ = file.size;
    if (size_ > 0) memory_ = map(path, file);
  }

  std::span<const std::byte> bytes() const { return {static_cast<const std::byte*>(memory_.get()), size_}; }

 private:
#if WEFT_POSIX
  static std::shared_ptr<void> map(const std::filesystem::path& path, const OpenFile& file) {
    void* const memory = mmap(nullptr, file.size, PROT_READ, MAP_PRIVATE, fileno(file.stream.get()), 0);
    if (memory == MAP_FAILED) fail_to_read(path, last_system_error());
    const std::span bytes(static_cast<const std::byte*>(memory), file.size);
    std::shared_ptr<void> owner(memory, [bytes](void* start) {
      MappedPages::all().remove(bytes);
      munmap(start, bytes.size());
    });
    MappedPages::all().add(bytes);
    return owner;
  }
#elif defined(_WIN32)
  static std::shared_ptr<void> map(const std::filesystem::path& path, const OpenFile& file) {
    constexpr windows::Dword page_read_only = 2;
    constexpr windows::Dword map_to_read = 4;
    void* const handle = reinterpret_cast<void*>(_get_osfhandle(_fileno(file.stream.get())));
    void* const mapping = windows::CreateFileMappingW(handle, nullptr, page_read_only, 0, 0, nullptr);
    void* const view =
        mapping != nullptr ? windows::MapViewOfFile(mapping, map_to_read, 0, 0, file.size) : nullptr;
    const auto error = static_cast<int>(windows::GetLastError());
    if (mapping != nullptr) windows::CloseHandle(mapping);  // the view keeps it alive
    if (view == nullptr) fail_to_read(path, {error, std::system_category()});
    return {view, [](void* start) { windows::UnmapViewOfFile(start); }};
  }
#else
  static std::shared_ptr<void> map(const std::filesystem::path& path, const OpenFile& file) {
    const auto copy = std::make_shared<Buffer>(file.size);
    if (std::fread(copy->data(), 1, file.size, file.stream.get()) != file.size)
      fail_to_read(path, last_system_error());
    return {copy, copy->data()};
  }
#endif

  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

}  // namespace weft::inline v1::detail

#pragma once

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "weft/core/error.hpp"
#include "weft/detail/core/addressable.hpp"
#include "weft/detail/core/file_access.hpp"

namespace weft::inline v1::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

inline std::error_code last_system_error() { return {errno != 0 ? errno : EIO, std::generic_category()}; }

[[noreturn]] inline void fail_to_read(const std::filesystem::path& path, const std::error_code& error) {
  fail<FileError>("cannot read ", path_text(path), ": ", error.message());
}

/// Negative after a failure. It may move the file's position.
inline std::int64_t size_of_file(std::FILE* file) {
#if defined(_WIN32)
  return _filelengthi64(_fileno(file));  // `ftell` counts in 32 bits there
#else
  return std::fseek(file, 0, SEEK_END) == 0 ? std::ftell(file) : -1;
#endif
}

struct OpenFile {
  std::unique_ptr<std::FILE, CloseFile> stream;
  std::size_t size = 0;
};

/// Refuses a file that is larger than `max_bytes`.
inline OpenFile open_to_read(const std::filesystem::path& path, std::uintmax_t max_bytes) {
  std::error_code error;
  static_cast<void>(std::filesystem::file_size(path, error));  // refuses a folder or a pipe
  if (error) fail_to_read(path, error);
  errno = 0;
  std::unique_ptr<std::FILE, CloseFile> file(open_file(path, "rb"));
  // The size is that of the open file, since a writer may have put another in the path's place.
  const std::int64_t size = file ? size_of_file(file.get()) : -1;
  if (size < 0) fail_to_read(path, last_system_error());
  require<ResourceError>(std::cmp_less_equal(size, max_bytes), path_text(path), " has ", size,
                         " bytes; the limit is ", max_bytes);
  std::rewind(file.get());
  return {std::move(file), addressable(size)};
}

/// Reads a whole file into what `make(size)` returns.
template <class Make>
auto read_file_into(const std::filesystem::path& path, std::uintmax_t max_bytes, const Make& make) {
  const OpenFile file = open_to_read(path, max_bytes);
  auto bytes = make(file.size);
  if (file.size > 0 && std::fread(bytes.data(), 1, file.size, file.stream.get()) != file.size)
    fail_to_read(path, last_system_error());
  return bytes;
}

inline std::string read_file(const std::filesystem::path& path,
                             std::uintmax_t max_bytes = std::numeric_limits<std::uintmax_t>::max()) {
  return read_file_into(path, max_bytes, [](std::size_t size) { return std::string(size, '\0'); });
}

/// Takes what an attempt to open a file has just returned.
inline std::error_code write_and_close(std::FILE* file, std::string_view bytes) {
  if (file == nullptr) return last_system_error();
  errno = 0;
  const bool written = bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  return std::fclose(file) == 0 && written ? std::error_code{} : last_system_error();
}

/// Writes a file whole or not at all: the bytes go to a new file beside it, which then takes its name
/// and its mode. So a reader, or another writer, never meets half a file. Devices and pipes are written
/// directly.
[[nodiscard]] inline std::error_code try_write_file(const std::filesystem::path& path,
                                                    std::string_view bytes) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::is_other(path, error)) return write_and_close(open_file(path, "wb"), bytes);
  const fs::path target = fs::weakly_canonical(path, error);
  if (error) return error;
  std::random_device entropy;
  const fs::path draft = target.parent_path() / text(".weft-", entropy(), '-', entropy(), ".tmp");
  error = write_and_close(create_successor(draft, target), bytes);
  if (!error) fs::rename(draft, target, error);
  std::error_code ignored;
  if (error) fs::remove(draft, ignored);
  return error;
}

/// As `try_write_file`, with a failure raised as a `FileError`.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  const std::error_code error = try_write_file(path, bytes);
  require<FileError>(!error, "cannot write ", path_text(path), ": ", error.message());
}

}  // namespace weft::inline v1::detail

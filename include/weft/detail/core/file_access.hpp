#pragma once

// Who may use a file, and when. Standard C++ has no words for owners and locks.

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "weft/detail/core/compiler.hpp"
#include "weft/detail/core/paths.hpp"
#include "weft/detail/core/windows.hpp"

#if WEFT_POSIX
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#elif defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#endif

namespace weft::inline v1::detail {

#if WEFT_POSIX

/// Makes and opens a file that will take the place of `old`. If that exists, the new one gets its mode and,
/// as far as this process may give them, its owner and group. Until then no one else can open it.
inline std::FILE* create_successor(const std::filesystem::path& path, const std::filesystem::path& old) {
  constexpr mode_t for_owner = 0600;
  constexpr mode_t for_all = 0666;
  constexpr mode_t mode_bits = 07777;
  struct stat before {};
  const bool replaces = stat(old.c_str(), &before) == 0;
  const int descriptor =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? for_owner : for_all);
  if (descriptor < 0) return nullptr;
  if (replaces) {
    // Some file systems have neither owners nor modes, so a refusal is no failure.
    [[maybe_unused]] const bool keeps_group = fchown(descriptor, before.st_uid, before.st_gid) == 0 ||
                                              fchown(descriptor, static_cast<uid_t>(-1), before.st_gid) == 0;
    fchmod(descriptor, before.st_mode & mode_bits);
  }
  std::FILE* const file = fdopen(descriptor, "wb");
  if (file == nullptr) close(descriptor);
  return file;
}

/// Makes processes and threads take turns to read a file and then replace it. The lock is on the file's
/// folder, which outlasts the replacement, and it ends with its process. Where the file system has no such
/// locks, it does nothing.
class UpdateLock {
 public:
  explicit UpdateLock(const std::filesystem::path& file) {
    std::error_code ignored;
    const auto target = std::filesystem::weakly_canonical(std::filesystem::absolute(file, ignored), ignored);
    folder_ = open(target.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while (folder_ >= 0 && flock(folder_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }

  ~UpdateLock() {
    if (folder_ < 0) return;
    flock(folder_, LOCK_UN);  // closing alone would leave it to a child that was forked meanwhile
    close(folder_);
  }

  UpdateLock(const UpdateLock&) = delete;
  UpdateLock& operator=(const UpdateLock&) = delete;

 private:
  int folder_ = -1;
};

#elif defined(_WIN32)

/// A new file takes its permissions from its folder.
inline std::FILE* create_successor(const std::filesystem::path& path, const std::filesystem::path& /*old*/) {
  const int descriptor =
      _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
  if (descriptor < 0) return nullptr;
  std::FILE* const file = _fdopen(descriptor, "wb");
  if (file == nullptr) _close(descriptor);
  return file;
}

/// A folder cannot be locked here, so all files share one mutex, which ends with the process that holds it.
class UpdateLock {
 public:
  explicit UpdateLock(const std::filesystem::path& /*file*/)
      : mutex_(windows::CreateMutexW(nullptr, 0, L"weft-update-lock")) {
    constexpr windows::Dword forever = 0xffffffff;
    if (mutex_ != nullptr) windows::WaitForSingleObject(mutex_, forever);
  }

  ~UpdateLock() {
    if (mutex_ == nullptr) return;
    windows::ReleaseMutex(mutex_);
    windows::CloseHandle(mutex_);
  }

  UpdateLock(const UpdateLock&) = delete;
  UpdateLock& operator=(const UpdateLock&) = delete;

 private:
  void* mutex_;
};

#else

inline std::FILE* create_successor(const std::filesystem::path& path, const std::filesystem::path& /*old*/) {
  return open_file(path, "wbx");
}

struct UpdateLock {
  explicit UpdateLock(const std::filesystem::path& /*file*/) {}
};

#endif

}  // namespace weft::inline v1::detail

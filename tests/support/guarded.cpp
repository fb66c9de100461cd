#include "support/guarded.hpp"

#if defined(_WIN32)
#include <windows.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <map>
#include <mutex>

namespace weft::test {
namespace {

class GuardedAllocator final : public Allocator {
 public:
  void* allocate(std::size_t bytes, std::size_t alignment) override {
    const GuardedMemory memory(detail::round_up(bytes, alignment), GuardedMemory::Side::after);
    const std::lock_guard lock(mutex_);
    return blocks_.emplace(memory.data(), memory).first->first;
  }

  void deallocate(void* memory, std::size_t /*bytes*/, std::size_t /*alignment*/) noexcept override {
    const std::lock_guard lock(mutex_);
    blocks_.erase(memory);
  }

 private:
  std::mutex mutex_;
  std::map<void*, GuardedMemory> blocks_;
};

/// Pages that fault when they are touched, and a way to open some of them.
#if defined(_WIN32)
std::size_t page_bytes() { return 4096; }
std::shared_ptr<void> reserve_pages(std::size_t bytes) {
  return {VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_NOACCESS),
          [](void* start) { VirtualFree(start, 0, MEM_RELEASE); }};
}
void open_pages(void* first, std::size_t bytes) { VirtualAlloc(first, bytes, MEM_COMMIT, PAGE_READWRITE); }
#elif defined(__wasm__)
// WebAssembly cannot protect memory, so there the guards are only slack.
std::size_t page_bytes() { return 4096; }
std::shared_ptr<void> reserve_pages(std::size_t bytes) {
  return {std::aligned_alloc(page_bytes(), bytes), std::free};
}
void open_pages(void* /*first*/, std::size_t /*bytes*/) {}
#else
std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }
std::shared_ptr<void> reserve_pages(std::size_t bytes) {
  void* const start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  return {start, [bytes](void* mapping) { munmap(mapping, bytes); }};
}
void open_pages(void* first, std::size_t bytes) { mprotect(first, bytes, PROT_READ | PROT_WRITE); }
#endif

}  // namespace

GuardedMemory::GuardedMemory(std::size_t bytes, Side guard) {
  const std::size_t page = page_bytes();
  const std::size_t usable = detail::round_up(bytes, page);
  const std::size_t total = usable + 2 * page;
  mapping_ = reserve_pages(total);
  detail::require<ResourceError>(mapping_ != nullptr, "could not map ", total, " bytes");
  std::byte* first = static_cast<std::byte*>(mapping_.get()) + page;
  open_pages(first, usable);
  std::fill_n(first, usable, std::byte{0xff});
  data_ = guard == Side::after ? first + usable - bytes : first;
}

std::shared_ptr<Allocator> guarded_allocator() { return std::make_shared<GuardedAllocator>(); }

}  // namespace weft::test

#include "support/guarded.hpp"

#include <sys/mman.h>
#include <unistd.h>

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

}  // namespace

GuardedMemory::GuardedMemory(std::size_t bytes, Side guard) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t usable = detail::round_up(bytes, page);
  const std::size_t total = usable + 2 * page;
  void* start = mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  detail::require<ResourceError>(start != MAP_FAILED, "could not map ", total, " bytes");
  mapping_.reset(start, [total](void* mapping) { munmap(mapping, total); });
  std::byte* first = static_cast<std::byte*>(start) + page;
  mprotect(first, usable, PROT_READ | PROT_WRITE);
  std::fill_n(first, usable, std::byte{0xff});
  data_ = guard == Side::after ? first + usable - bytes : first;
}

std::shared_ptr<Allocator> guarded_allocator() { return std::make_shared<GuardedAllocator>(); }

}  // namespace weft::test

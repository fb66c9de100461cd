#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "weft/core/allocator.hpp"
#include "weft/detail/core/integer_math.hpp"

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace weft::inline v1::detail {

/// The heap, until the blocks in use add up to a huge page. Then large blocks are placed one after another
/// in slabs that the system is asked to back with huge pages: a model of many megabytes otherwise spends
/// most of its start in page faults. A slab is returned when the last of its blocks is.
class HugePageAllocator final : public Allocator {
 public:
  void* allocate(std::size_t bytes, std::size_t alignment) override {
    if (bytes < least_block) return heap_.allocate(bytes, alignment);
    const std::lock_guard lock(mutex_);
    void* memory = in_use_ + bytes < huge_page ? take_mapped(bytes, alignment) : carve(bytes, alignment);
    if (memory != nullptr) in_use_ += bytes;
    return memory;
  }

  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept override {
    if (bytes < least_block) return heap_.deallocate(memory, bytes, alignment);
    const std::lock_guard lock(mutex_);
    in_use_ -= bytes;
    const auto slab = std::find_if(slabs_.begin(), slabs_.end(),
                                   [&](const Slab& candidate) { return candidate.holds(memory); });
    if (slab == slabs_.end()) return heap_.deallocate(memory, bytes, alignment);
    if (--slab->blocks > 0) return;
    heap_.deallocate(slab->memory, slab->size, huge_page);
    slabs_.erase(slab);
  }

 private:
  static constexpr std::size_t huge_page = 2 << 20;
  static constexpr std::size_t least_block = 16 << 10;
  static constexpr std::size_t least_slab = 4 * huge_page;

  struct Slab {
    std::byte* memory = nullptr;
    std::size_t size = 0;
    std::size_t used = 0;
    int blocks = 0;

    bool holds(const void* block) const {
      return !std::less<>()(block, memory) && std::less<>()(block, memory + size);
    }
  };

  /// From the heap. One request for all its pages costs about 60% of a fault for each.
  void* take_mapped(std::size_t bytes, std::size_t alignment) {
    void* memory = heap_.allocate(bytes, alignment);
#if defined(MADV_POPULATE_WRITE)
    constexpr std::size_t page = 4 << 10;
    void* pages = memory;
    if (memory != nullptr && std::align(page, page, pages, bytes) != nullptr)
      madvise(pages, bytes - bytes % page, MADV_POPULATE_WRITE);  // a refusal leaves them to fault
#endif
    return memory;
  }

  void* carve(std::size_t bytes, std::size_t alignment) {
    if (slabs_.empty() || round_up(slabs_.back().used, alignment) + bytes > slabs_.back().size) {
      slabs_.reserve(slabs_.size() + 1);
      const std::size_t size = std::max(bytes, least_slab);
      auto* memory = static_cast<std::byte*>(heap_.allocate(size, huge_page));
      if (memory == nullptr) return nullptr;
#if defined(MADV_HUGEPAGE)
      madvise(memory, size, MADV_HUGEPAGE);  // only advice, so a refusal does not matter
#endif
      slabs_.push_back({memory, size});
    }
    Slab& slab = slabs_.back();
    const std::size_t offset = round_up(slab.used, alignment);
    slab.used = offset + bytes;
    ++slab.blocks;
    return slab.memory + offset;
  }

  HeapAllocator heap_;
  std::mutex mutex_;
  std::size_t in_use_ = 0;
  std::vector<Slab> slabs_;
};

}  // namespace weft::inline v1::detail

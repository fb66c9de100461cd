#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <mutex>
#include <vector>

#include "weft/core/allocator.hpp"
#include "weft/detail/core/buffer.hpp"
#include "weft/detail/core/integer_math.hpp"
#include "weft/detail/core/mutex.hpp"
#include "weft/detail/core/pages.hpp"

namespace weft::inline v1::detail {

/// The heap, until the blocks in use add up to a huge page. Then large blocks are placed in slabs that the
/// system is asked to back with huge pages: a model of many megabytes otherwise spends most of its start in
/// page faults.
///
/// A freed block becomes a gap. Its pages go back to the system at once, and later blocks may take its place,
/// so the memory held follows the blocks in use. A slab is returned when all of it is one gap.
class HugePageAllocator final : public Allocator {
 public:
  void* allocate(std::size_t bytes, std::size_t alignment) override {
    if (!suits_slab(bytes, alignment)) return heap_.allocate(bytes, alignment);
    const std::lock_guard lock(mutex_);
    void* memory =
        in_use_ + bytes < huge_page ? take_mapped(bytes, alignment) : carve(round_up(bytes, cache_line));
    if (memory != nullptr) in_use_ += bytes;
    return memory;
  }

  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept override {
    if (!suits_slab(bytes, alignment)) return heap_.deallocate(memory, bytes, alignment);
    const std::lock_guard lock(mutex_);
    in_use_ -= bytes;
    const Region block{static_cast<std::byte*>(memory), round_up(bytes, cache_line)};
    for (Region& slab : slabs_) {
      if (slab.holds(block)) return give_back(block, slab);
    }
    heap_.deallocate(memory, bytes, alignment);
  }

 private:
  static constexpr std::size_t huge_page = 2 << 20;
  static constexpr std::size_t least_block = 16 << 10;
  static constexpr std::size_t least_slab = 4 * huge_page;
  static constexpr std::size_t most_gaps_in_slab = least_slab / least_block + 1;

  struct Region {
    std::byte* begin = nullptr;
    std::size_t size = 0;

    std::byte* end() const { return begin + size; }
    bool holds(const Region& part) const {
      return !std::less<>()(part.begin, begin) && std::less<>()(part.begin, end());
    }
  };

  /// No slab could be had for the very largest sizes, which would also overflow when rounded up.
  static bool suits_slab(std::size_t bytes, std::size_t alignment) {
    return bytes >= least_block && bytes <= ~std::size_t{0} / 2 && alignment <= cache_line;
  }

  /// Neither list has an order.
  static void remove(std::vector<Region>& regions, Region& region) {
    region = regions.back();
    regions.pop_back();
  }

  void* take_mapped(std::size_t bytes, std::size_t alignment) {
    void* memory = heap_.allocate(bytes, alignment);
    if (memory != nullptr) advise_pages(memory, bytes, PageAdvice::populate);
    return memory;
  }

  void* carve(std::size_t bytes) {
    std::size_t index = 0;
    while (index < gaps_.size() && gaps_[index].size < bytes) ++index;
    if (index == gaps_.size() && !add_slab(std::max(bytes, least_slab))) return nullptr;
    Region& gap = gaps_[index];
    std::byte* const block = gap.begin;
    gap = {block + bytes, gap.size - bytes};
    if (gap.size == 0) remove(gaps_, gap);
    return block;
  }

  /// It makes room for all the gaps that there can be, since freeing a block must not fail. A slab larger
  /// than the least holds a single block.
  WEFT_COLD bool add_slab(std::size_t size) {
    slabs_.reserve(slabs_.size() + 1);
    gaps_.reserve((slabs_.size() + 1) * most_gaps_in_slab);
    const Region slab{static_cast<std::byte*>(heap_.allocate(size, huge_page)), size};
    if (slab.begin == nullptr) return false;
    advise_pages(slab.begin, slab.size, PageAdvice::huge);
    slabs_.push_back(slab);
    gaps_.push_back(slab);
    return true;
  }

  /// Takes from the list the gaps on either side of a block, and returns the three as one.
  Region with_neighbours(Region block, const Region& slab) {
    for (std::size_t index = gaps_.size(); index-- > 0;) {
      Region& gap = gaps_[index];
      if (!slab.holds(gap) || (gap.end() != block.begin && gap.begin != block.end())) continue;
      block = {std::min(gap.begin, block.begin), gap.size + block.size};
      remove(gaps_, gap);
    }
    return block;
  }

  WEFT_COLD void give_back(const Region& block, Region& slab) {
    const Region gap = with_neighbours(block, slab);
    // Otherwise the system would in time fill a gap between blocks again, to make a huge page of it.
    if (gap.end() != slab.end()) advise_pages(slab.begin, slab.size, PageAdvice::not_huge);
    advise_pages(gap.begin, gap.size, PageAdvice::discard);
    if (gap.size < slab.size) return gaps_.push_back(gap);
    heap_.deallocate(slab.begin, slab.size, huge_page);
    remove(slabs_, slab);
  }

  HeapAllocator heap_;
  Mutex mutex_;
  std::size_t in_use_ = 0;
  std::vector<Region> slabs_;
  std::vector<Region> gaps_;
};

}  // namespace weft::inline v1::detail

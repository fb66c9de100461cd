#include "support/allocations.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::size_t> allocations{0};
std::atomic<std::size_t> refused_allocation{0};  // counted from 1
std::atomic<std::ptrdiff_t> live{0};

#if defined(_WIN32)
void* allocate_aligned(std::size_t bytes, std::size_t alignment) { return _aligned_malloc(bytes, alignment); }
void free_aligned(void* memory) { _aligned_free(memory); }
#else
void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
  void* memory = nullptr;
  return posix_memalign(&memory, alignment, bytes) == 0 ? memory : nullptr;
}
void free_aligned(void* memory) { std::free(memory); }
#endif

void* try_allocate(std::size_t bytes, std::align_val_t alignment = {}) noexcept {
  if (++allocations == refused_allocation) return nullptr;
  void* const memory =
      allocate_aligned(bytes, std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t)));
  if (memory != nullptr) ++live;
  return memory;
}

void release(void* memory) noexcept {
  if (memory != nullptr) --live;
  free_aligned(memory);
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

void* operator new(std::size_t bytes) { return or_throw(try_allocate(bytes)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return or_throw(try_allocate(bytes, alignment));
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return try_allocate(bytes); }
void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t& /*tag*/) noexcept {
  return try_allocate(bytes, alignment);
}
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { release(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  release(memory);
}

std::size_t weft::test::count_allocations(FunctionRef<void()> work) {
  const std::size_t before = allocations;
  work();
  return allocations - before;
}

std::ptrdiff_t weft::test::live_allocations() { return live; }

void weft::test::with_failing_allocation(std::size_t granted, FunctionRef<void()> work) {
  struct Reset {
    ~Reset() { refused_allocation = 0; }
  } const reset;
  refused_allocation = allocations + granted + 1;
  work();
}

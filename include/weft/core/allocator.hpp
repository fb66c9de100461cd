#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace weft::inline v1 {

/// The source of the host memory for packed weights, scratch and arenas. Implement it to supply your own.
class Allocator {
 public:
  virtual ~Allocator() = default;

  /// Returns null when there is no memory to be had.
  virtual void* allocate(std::size_t bytes, std::size_t alignment) = 0;
  virtual void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept = 0;
};

namespace detail {

class HeapAllocator final : public Allocator {
 public:
  void* allocate(std::size_t bytes, std::size_t alignment) override {
    return ::operator new (bytes, std::align_val_t{alignment}, std::nothrow);
  }

  void deallocate(void* memory, std::size_t /*bytes*/, std::size_t alignment) noexcept override {
    ::operator delete (memory, std::align_val_t{alignment});
  }
};

inline const std::shared_ptr<Allocator>& heap_allocator() {
  static const std::shared_ptr<Allocator> heap = std::make_shared<HeapAllocator>();
  return heap;
}

}  // namespace detail
}  // namespace weft::inline v1

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "weft/core/allocator.hpp"
#include "weft/core/error.hpp"
#include "weft/detail/core/addressable.hpp"
#include "weft/detail/core/integer_math.hpp"

namespace weft::inline v1::detail {

inline constexpr std::size_t cache_line = 64;

/// Uninitialised host memory that starts on a cache line.
class Buffer {
 public:
  Buffer() = default;

  explicit Buffer(std::uint64_t wanted, std::shared_ptr<Allocator> allocator = heap_allocator()) {
    const std::size_t bytes = addressable(wanted);
    if (bytes == 0) return;
    auto* memory = static_cast<std::byte*>(allocator->allocate(bytes, cache_line));
    require<ResourceError>(memory != nullptr, "could not allocate ", bytes, " bytes");
    memory_ = {memory, Release{std::move(allocator), bytes}};
  }

  std::byte* data() const { return memory_.get(); }
  std::size_t size() const { return memory_ ? memory_.get_deleter().bytes : 0; }

  template <class T>
  T* as() const {
    return static_cast<T*>(static_cast<void*>(data()));
  }

  /// Makes room for `bytes`, and discards the content if that takes new memory. Never shrinks.
  void reserve(std::uint64_t bytes, const std::shared_ptr<Allocator>& allocator) {
    if (bytes > size()) *this = Buffer(bytes, allocator);
  }

 private:
  struct Release {
    std::shared_ptr<Allocator> allocator;
    std::size_t bytes;

    void operator()(std::byte* memory) const { allocator->deallocate(memory, bytes, cache_line); }
  };

  std::unique_ptr<std::byte, Release> memory_;
};

/// Lays out arrays in one block of memory, each on a cache line of its own.
class BufferLayout {
 public:
  /// An array's place, which becomes a pointer once the block's address is known.
  template <class T>
  struct Slot {
    std::size_t offset = 0;

    T* in(std::byte* block) const { return static_cast<T*>(static_cast<void*>(block + offset)); }
  };

  template <class T = std::byte>
  Slot<T> add(Index count) {
    const Slot<T> slot{bytes_};
    bytes_ = addressable(bytes_ + round_up(static_cast<std::uint64_t>(count) * sizeof(T), cache_line));
    return slot;
  }

  std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_ = 0;
};

}  // namespace weft::inline v1::detail

#pragma once

#include <cstddef>
#include <memory>

#include "weft/core/tensor.hpp"

namespace weft::test {

/// Memory that touches an unreadable page, so that a stray access crashes, and that starts out as 0xff
/// bytes, which are NaN as floats.
class GuardedMemory {
 public:
  enum class Side { after, before };

  /// With the guard `after`, the memory is aligned only as far as its size makes it.
  GuardedMemory(std::size_t bytes, Side guard);

  std::byte* data() const { return data_; }

 private:
  std::shared_ptr<void> mapping_;
  std::byte* data_;
};

/// Hands out `GuardedMemory`, for a context's packed weights and scratch.
std::shared_ptr<Allocator> guarded_allocator();

}  // namespace weft::test

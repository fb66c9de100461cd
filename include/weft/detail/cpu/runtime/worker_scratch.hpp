#pragma once

#include <cstddef>

#include "weft/cpu/context.hpp"
#include "weft/detail/core/buffer.hpp"

namespace weft::inline v1::detail {

/// An array of `T` for each of a context's threads, within a kernel's scratch.
template <class T>
class WorkerScratch {
 public:
  WorkerScratch() = default;

  WorkerScratch(BufferLayout& layout, const Cpu& cpu, Index count)
      : pitch_(round_up<Index>(count, cache_line)), slot_(layout.add<T>(pitch_ * workers_of(cpu))) {}

  T* in(std::byte* scratch, int worker) const { return slot_.in(scratch) + worker * pitch_; }

 private:
  /// A multiple of the cache line, so that no two threads write to one.
  Index pitch_ = 0;
  BufferLayout::Slot<T> slot_;
};

}  // namespace weft::inline v1::detail

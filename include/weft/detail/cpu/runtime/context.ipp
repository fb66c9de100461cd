#pragma once

#include "weft/cpu/context.hpp"
#include "weft/detail/core/huge_pages.hpp"
#include "weft/detail/cpu/runtime/fork_join_pool.hpp"

namespace weft::inline v1 {

WEFT_BODY Cpu::Cpu(const CpuOptions& options)
    : processor_(detail::capped_processor(options.max_isa ? &*options.max_isa : nullptr)),
      threads_(options.pool ? options.pool->size() : options.threads),
      pool_(options.pool),
      allocator_(options.allocator ? options.allocator : std::make_shared<detail::HugePageAllocator>()) {
  detail::require(threads_ >= 1 && threads_ <= max_threads, "Cpu: threads is ", threads_, ", expected 1 to ",
                  max_threads);
  if (threads_ > 1 && !pool_) pool_ = std::make_shared<detail::ForkJoinPool>(threads_);
}

}  // namespace weft::inline v1

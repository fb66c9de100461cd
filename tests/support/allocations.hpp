#pragma once

#include <cstddef>

#include "weft/core/function_ref.hpp"

namespace weft::test {

/// How many times any thread calls `operator new` while `work` runs.
std::size_t count_allocations(FunctionRef<void()> work);

/// The blocks from `operator new` that have not been deleted.
std::ptrdiff_t live_allocations();

/// Runs `work` with a heap that refuses one allocation: the first after `granted` others.
void with_failing_allocation(std::size_t granted, FunctionRef<void()> work);

}  // namespace weft::test

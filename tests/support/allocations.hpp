#pragma once

#include <cstddef>

#include "weft/core/function_ref.hpp"

namespace weft::test {

/// How many times any thread calls `operator new` while `work` runs.
std::size_t count_allocations(FunctionRef<void()> work);

}  // namespace weft::test

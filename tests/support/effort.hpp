#pragma once

#include <algorithm>
#include <cstdlib>

namespace weft::test {

/// Whether WEFT_TEST_BRIEFLY asks for few cases, as runs under sanitizers and Oclgrind do in CI.
inline bool briefly() { return std::getenv("WEFT_TEST_BRIEFLY") != nullptr; }

/// A number of repetitions, or a small part of it in a brief run.
inline int effort(int count) {
  constexpr int fraction = 25;
  return briefly() ? std::max(count / fraction, 1) : count;
}

}  // namespace weft::test

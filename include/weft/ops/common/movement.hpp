#pragma once

#include <vector>

#include "weft/ops/common/clamp.hpp"
#include "weft/ops/common/functor.hpp"

namespace weft::inline v1 {

/// An amount at each end of each axis: `{.before = {0, 1}, .after = {0, 2}}`. An empty list means zeros.
struct Margins {
  std::vector<int> before{};
  std::vector<int> after{};

  bool operator==(const Margins&) const = default;
};

}  // namespace weft::inline v1

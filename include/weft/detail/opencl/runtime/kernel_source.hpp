#pragma once

#include <string_view>

namespace weft::inline v1::detail {

/// The OpenCL C of a kernel family. It is built after the prelude, once for each set of `Defines`.
struct KernelSource {
  std::string_view name;
  std::string_view text;
};

}  // namespace weft::inline v1::detail

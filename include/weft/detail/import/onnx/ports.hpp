#pragma once

#include <cstdint>
#include <vector>

#include "weft/detail/import/onnx/parser.hpp"
#include "weft/detail/import/onnx/tensor_store.hpp"
#include "weft/io/load_options.hpp"

namespace weft::inline v1::detail::onnx {

/// A port as a graph takes it. A free dimension has the example 1, and so has a tensor whose rank is unknown.
struct DeclaredPort {
  TensorInfo info;
  std::vector<int> free_axes;

  explicit DeclaredPort(const FilePort& port) {
    std::vector<std::int64_t> extents = port.extents.value_or(std::vector<std::int64_t>{0});
    for (int axis = 0; axis < std::ssize(extents); ++axis) {
      if (extents[axis] > 0) continue;
      free_axes.push_back(axis);
      extents[axis] = 1;
    }
    info = {port.element.type(), checked_shape(extents, port.name)};
  }
};

inline void require_no_signature(const LoadOptions& options) {
  require(options.signature.empty(), "there is no signature named \"", options.signature,
          "\": an ONNX model has none");
}

}  // namespace weft::inline v1::detail::onnx

#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "weft/graph/graph.hpp"

namespace weft::inline v1 {

/// An operator of a model that is not one of its format's own, as a converter sees it.
struct CustomOperator {
  /// As they are in the file. In a `.tflite` model they are usually a FlexBuffers map. In an ONNX model they
  /// are the whole `NodeProto`.
  std::span<const std::byte> options{};
  /// An input that is left out is `Value{}`.
  std::vector<Value> inputs{};
  /// As the file declares them. Their shapes may be missing, and an ONNX model gives only their number.
  std::vector<TensorInfo> outputs{};
};

/// Adds the layers that compute a custom operator, and returns a value for each of its outputs.
using CustomConverter = std::function<std::vector<Value>(Graph&, const CustomOperator&)>;

struct LoadOptions {
  /// The signature to load, whose names the ports then take. By default it is the model's main graph, and
  /// they take the names of its tensors. They answer to both.
  std::string signature{};
  /// By the operator's name, which in an ONNX model may follow its domain and a dot. These come before weft's
  /// own.
  std::map<std::string, CustomConverter, std::less<>> converters{};
  /// Whether `describe_model` reads a `.tflite` file's metadata and labels, for which it needs libzip.
  bool read_metadata = true;
};

}  // namespace weft::inline v1

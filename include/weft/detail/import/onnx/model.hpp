#pragma once

// An .onnx file as plain values. Strings and weights point into the file.

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weft/core/data_type.hpp"

namespace weft::inline v1::detail::onnx {

/// A code of `TensorProto.DataType`.
struct ElementCode {
  static constexpr std::int64_t uint4 = 21;
  static constexpr std::int64_t int4 = 22;

  std::int64_t code = 0;

  /// It is `none` for one that weft lacks.
  DataType type() const {
    using enum DataType;
    constexpr std::array types{none,  float32, uint8, int8,    uint16, int16,
                               int32, int64,   none,  boolean, float16};
    return code >= 0 && code < std::ssize(types) ? types[code] : none;
  }

  bool is_4bit() const { return code == uint4 || code == int4; }

  template <class... Parts>
  DataType supported_type(const Parts&... role) const {
    require<Unsupported>(type() != DataType::none, role..., " has ", *this, ", expected one of ",
                         data_types(AllTypes{}));
    return type();
  }

  friend std::string to_string(const ElementCode& element) {
    const std::map<std::int64_t, std::string_view> names{{0, "none"},      {8, "string"},  {11, "double"},
                                                         {12, "uint32"},   {13, "uint64"}, {16, "bfloat16"},
                                                         {uint4, "uint4"}, {int4, "int4"}};
    const auto found = names.find(element.code);
    return text("the element type ",
                found != names.end() ? text(found->second) : text("number ", element.code));
  }
};

using StringMap = std::map<std::string_view, std::string_view>;

struct FileTensor {
  std::string_view name;
  ElementCode element;
  std::vector<std::int64_t> extents;
  std::optional<std::string_view> raw;
  bool is_external = false;
  StringMap external;
  /// The whole message, from which elements that are not `raw` are read when they are needed.
  std::string_view message;
};

/// An input or an output of a graph.
struct FilePort {
  std::string_view name;
  /// It is 0 for a port that is no tensor.
  ElementCode element;
  /// Absent if even the rank is unknown. A free dimension is 0 or less.
  std::optional<std::vector<std::int64_t>> extents;
};

struct FileGraph;

struct Attribute {
  std::string_view name;
  /// In a function, the attribute of its caller that this one stands for.
  std::string_view reference;
  /// A single number is a list of one.
  std::vector<std::int64_t> integers;
  std::vector<float> reals;
  std::string_view word;
  std::vector<std::string_view> words;
  std::shared_ptr<const FileTensor> tensor;
  std::shared_ptr<const FileGraph> graph;
};

inline const Attribute* find_attribute(const std::vector<Attribute>& attributes, std::string_view name) {
  const auto found = std::find_if(attributes.begin(), attributes.end(),
                                  [&](const Attribute& each) { return each.name == name; });
  return found == attributes.end() ? nullptr : &*found;
}

/// Names an operator or a function.
struct OperatorName {
  /// It is empty for ONNX's own operators.
  std::string_view domain;
  std::string_view type;
  std::string_view overload;

  auto operator<=>(const OperatorName&) const = default;

  friend std::string to_string(const OperatorName& name) {
    return text(name.domain, name.domain.empty() ? "" : ".", name.type);
  }
};

struct FileNode {
  OperatorName op;
  /// An empty name is one that is left out.
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::vector<Attribute> attributes;
  std::string_view message;
};

struct FileGraph {
  std::string_view name;
  std::vector<FileNode> nodes;
  std::vector<FileTensor> initializers;
  /// Without those that are initializers too.
  std::vector<FilePort> inputs;
  std::vector<FilePort> outputs;
};

/// The version of each domain of operators.
using Opsets = std::map<std::string_view, std::int64_t>;

inline std::int64_t opset_of(const Opsets& opsets, std::string_view domain = {}) {
  const auto found = opsets.find(domain);
  return found == opsets.end() ? 0 : found->second;
}

struct FileFunction {
  FileGraph body;
  /// The defaults of its attributes.
  std::vector<Attribute> attributes;
  Opsets opsets;
};

struct Model {
  FileGraph graph;
  Opsets opsets;
  std::map<OperatorName, FileFunction> functions;
  std::string_view description;
  std::int64_t version = 0;
  StringMap metadata;
};

}  // namespace weft::inline v1::detail::onnx

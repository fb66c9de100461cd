#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/core/limits.hpp"
#include "weft/detail/import/onnx/load.hpp"
#include "weft/detail/import/onnx/model.hpp"
#include "weft/detail/import/onnx/wire.hpp"

namespace weft::inline v1::detail::onnx {

/// Reads the messages of onnx.proto. Each function names the fields that it reads, with their numbers there.
class Parser {
 public:
  static Model parse(std::span<const std::byte> bytes) {
    require<ResourceError>(bytes.size() <= limits().file_bytes, "the model has ", bytes.size(),
                           " bytes; the limit is ", limits().file_bytes);
    require<FileError>(looks_like_onnx(bytes), "the file is not an ONNX model");
    return Parser().model({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }

 private:
  /// Two bytes of a file can make an entry of a list, which takes a hundred times as many in memory.
  template <class Entry>
  void append(std::vector<Entry>& list, Entry entry) {
    constexpr std::uint64_t bytes_like_a_layer = 1024;
    spent_ += sizeof(Entry);
    require<ResourceError>(spent_ / bytes_like_a_layer <= limits().layers, "the model is past the limit of ",
                           limits().layers, " layers");
    list.push_back(std::move(entry));
  }

  static std::string_view domain_name(std::string_view spelling) {
    return spelling == "ai.onnx" ? "" : spelling;
  }

  static void add_entry(StringMap& map, std::string_view message) {
    enum : std::uint32_t { key = 1, value = 2 };
    std::pair<std::string_view, std::string_view> entry;
    for_each_field(message, [&](Field& field) {
      if (field.number() == key) entry.first = field.bytes();
      if (field.number() == value) entry.second = field.bytes();
    });
    map.insert(entry);
  }

  static void add_opset(Opsets& opsets, std::string_view message) {
    enum : std::uint32_t { domain = 1, version = 2 };
    std::pair<std::string_view, std::int64_t> entry;
    for_each_field(message, [&](Field& field) {
      if (field.number() == domain) entry.first = domain_name(field.bytes());
      if (field.number() == version) entry.second = field.integer();
    });
    opsets.insert(entry);
  }

  FileTensor tensor(std::string_view message) {
    enum : std::uint32_t {
      dims = 1,
      data_type = 2,
      name = 8,
      raw_data = 9,
      external_data = 13,
      data_location = 14
    };
    FileTensor result;
    result.message = message;
    for_each_field(message, [&](Field& field) {
      switch (field.number()) {
        case dims:
          field.for_each_integer([&](std::int64_t extent) { append(result.extents, extent); });
          break;
        case data_type: result.element = {field.integer()}; break;
        case name: result.name = field.bytes(); break;
        case raw_data: result.raw = field.bytes(); break;
        case external_data: add_entry(result.external, field.bytes()); break;
        case data_location: result.is_external = field.integer() != 0; break;
      }
    });
    return result;
  }

  std::vector<std::int64_t> extents(std::string_view shape) {
    enum : std::uint32_t { dim = 1, dim_value = 1 };
    std::vector<std::int64_t> result;
    for_each_field(shape, [&](Field& axis) {
      if (axis.number() != dim) return;
      append(result, std::int64_t{0});
      for_each_field(axis.bytes(), [&](Field& field) {
        if (field.number() == dim_value) result.back() = field.integer();
      });
    });
    return result;
  }

  FilePort port(std::string_view message) {
    enum : std::uint32_t { name = 1, type = 2, tensor_type = 1, elem_type = 1, shape = 2 };
    FilePort result;
    const auto read_tensor_type = [&](Field& field) {
      if (field.number() == elem_type) result.element = {field.integer()};
      if (field.number() == shape) result.extents = extents(field.bytes());
    };
    const auto read_type = [&](Field& field) {
      if (field.number() == tensor_type) for_each_field(field.bytes(), read_tensor_type);
    };
    for_each_field(message, [&](Field& field) {
      if (field.number() == name) result.name = field.bytes();
      if (field.number() == type) for_each_field(field.bytes(), read_type);
    });
    return result;
  }

  Attribute attribute(std::string_view message, int depth) {
    enum : std::uint32_t {
      name = 1,
      f = 2,
      i = 3,
      s = 4,
      t = 5,
      g = 6,
      floats = 7,
      ints = 8,
      strings = 9,
      ref_attr_name = 21
    };
    Attribute result;
    for_each_field(message, [&](Field& field) {
      switch (field.number()) {
        case name: result.name = field.bytes(); break;
        case f:
        case floats: field.for_each_real([&](float value) { append(result.reals, value); }); break;
        case i:
        case ints: field.for_each_integer([&](std::int64_t value) { append(result.integers, value); }); break;
        case s: result.word = field.bytes(); break;
        case strings: append(result.words, field.bytes()); break;
        case t: result.tensor = std::make_shared<const FileTensor>(tensor(field.bytes())); break;
        case g: result.graph = std::make_shared<const FileGraph>(graph(field.bytes(), depth + 1)); break;
        case ref_attr_name: result.reference = field.bytes(); break;
      }
    });
    return result;
  }

  FileNode node(std::string_view message, int depth) {
    enum : std::uint32_t { input = 1, output = 2, op_type = 4, attributes = 5, domain = 7, overload = 8 };
    FileNode result;
    result.message = message;
    for_each_field(message, [&](Field& field) {
      switch (field.number()) {
        case input: append(result.inputs, field.bytes()); break;
        case output: append(result.outputs, field.bytes()); break;
        case op_type: result.op.type = field.bytes(); break;
        case attributes: append(result.attributes, attribute(field.bytes(), depth)); break;
        case domain: result.op.domain = domain_name(field.bytes()); break;
        case overload: result.op.overload = field.bytes(); break;
      }
    });
    return result;
  }

  FileGraph graph(std::string_view message, int depth) {
    enum : std::uint32_t {
      nodes = 1,
      name = 2,
      initializer = 5,
      input = 11,
      output = 12,
      sparse_initializer = 15
    };
    require<ResourceError>(depth <= limits().nesting, "the model's subgraphs are nested past the limit of ",
                           limits().nesting);
    FileGraph result;
    for_each_field(message, [&](Field& field) {
      switch (field.number()) {
        case nodes: append(result.nodes, node(field.bytes(), depth)); break;
        case name: result.name = field.bytes(); break;
        case initializer: append(result.initializers, tensor(field.bytes())); break;
        case input: append(result.inputs, port(field.bytes())); break;
        case output: append(result.outputs, port(field.bytes())); break;
        case sparse_initializer: fail<Unsupported>("the model has a sparse initializer, expected dense ones");
      }
    });
    std::set<std::string_view> initialized;
    for (const FileTensor& each : result.initializers) initialized.insert(each.name);
    std::erase_if(result.inputs, [&](const FilePort& each) { return initialized.contains(each.name); });
    return result;
  }

  std::pair<OperatorName, FileFunction> function(std::string_view message) {
    enum : std::uint32_t {
      name = 1,
      input = 4,
      output = 5,
      nodes = 7,
      opset_import = 9,
      domain = 10,
      attribute_proto = 11,
      overload = 13
    };
    OperatorName key;
    FileFunction result;
    for_each_field(message, [&](Field& field) {
      switch (field.number()) {
        case name: key.type = field.bytes(); break;
        case domain: key.domain = domain_name(field.bytes()); break;
        case overload: key.overload = field.bytes(); break;
        case input: append(result.body.inputs, {field.bytes(), {}, {}}); break;
        case output: append(result.body.outputs, {field.bytes(), {}, {}}); break;
        case nodes: append(result.body.nodes, node(field.bytes(), 0)); break;
        case opset_import: add_opset(result.opsets, field.bytes()); break;
        case attribute_proto: append(result.attributes, attribute(field.bytes(), 0)); break;
      }
    });
    return {key, std::move(result)};
  }

  Model model(std::string_view message) {
    enum : std::uint32_t {
      model_version = 5,
      doc_string = 6,
      main_graph = 7,
      opset_import = 8,
      metadata_props = 14,
      functions = 25
    };
    Model result;
    for_each_field(message, [&](Field& field) {
      switch (field.number()) {
        case model_version: result.version = field.integer(); break;
        case doc_string: result.description = field.bytes(); break;
        case main_graph: result.graph = graph(field.bytes(), 0); break;
        case opset_import: add_opset(result.opsets, field.bytes()); break;
        case metadata_props: add_entry(result.metadata, field.bytes()); break;
        case functions: result.functions.insert(function(field.bytes())); break;
      }
    });
    require_valid(!result.graph.outputs.empty(), "it has no graph with an output");
    require_valid(!result.opsets.empty(), "it names no opset");
    return result;
  }

  std::uint64_t spent_ = 0;
};

}  // namespace weft::inline v1::detail::onnx

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "weft/core/limits.hpp"
#include "weft/detail/core/integer_math.hpp"
#include "weft/detail/import/tflite/schema.hpp"

namespace weft::inline v1::detail::tflite {

inline bool has_identifier(Bytes bytes) {
  return bytes.size() > sizeof(flatbuffers::uoffset_t) + file_identifier.size() &&
         flatbuffers::BufferHasIdentifier(bytes.data(), file_identifier.data());
}

/// An entry point of a model, with names for the tensors of its subgraph's ports.
struct Signature {
  using Names = std::multimap<std::uint32_t, std::string>;

  std::string name{};
  std::uint32_t subgraph = 0;
  Names inputs{};
  Names outputs{};
};

/// What the subgraphs of a .tflite file share. It refers to the file's bytes, which must be aligned to 8 and
/// outlive it.
class Model {
 public:
  explicit Model(Bytes bytes) : file_(identified(bytes)), root_(Table::root(file_)) {
    const std::uint32_t version = root_[ModelFields::version];
    require<Unsupported>(version == schema_version, "the model has schema version ", version, ", expected ",
                         schema_version);
    subgraphs_ = root_[ModelFields::subgraphs];
    require_valid(!subgraphs_.empty(), "it has no subgraph");
    buffers_ = root_[ModelFields::buffers];
    operator_codes_ = root_[ModelFields::operator_codes];
  }

  // Tables point at `file_`.
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  const Tables& operator_codes() const { return operator_codes_; }
  /// See `FlatFile`.
  void spend(std::size_t bytes) const { file_.spend(bytes); }

  const Table& subgraph(Index index) const {
    require_valid(index >= 0 && index < std::ssize(subgraphs_), "it refers to subgraph ", index, " of ",
                  subgraphs_.size());
    return subgraphs_[index];
  }

  /// Buffer 0 is always empty, and offsets 0 and 1 both stand for none.
  Bytes buffer(std::uint32_t index) const {
    if (index == 0) return {};
    require_valid(index < buffers_.size(), "it refers to buffer ", index, " of ", buffers_.size());
    const Table& table = buffers_[index];
    const std::uint64_t offset = table[BufferFields::offset];
    if (offset <= 1) return table[BufferFields::data];
    const std::uint64_t size = table[BufferFields::size];
    const Bytes all = file_.bytes();
    require_valid(offset <= all.size() && size <= all.size() - offset, "buffer ", index,
                  " lies outside the file");
    return all.subspan(offset, size);
  }

  std::vector<Signature> signatures() const {
    const auto names_of = [](const Tables& ports) {
      Signature::Names names;
      for (const Table& port : ports)
        names.emplace(port[SignaturePortFields::tensor], port[SignaturePortFields::name]);
      return names;
    };
    std::vector<Signature> found;
    for (const Table& table : root_[ModelFields::signatures]) {
      found.push_back({std::string(table[SignatureFields::name]), table[SignatureFields::subgraph],
                       names_of(table[SignatureFields::inputs]), names_of(table[SignatureFields::outputs])});
    }
    return found;
  }

  /// The bytes that the file keeps under a name. They are empty if there are none.
  Bytes metadata(std::string_view name) const {
    for (const Table& entry : root_[ModelFields::metadata]) {
      if (entry[MetadataFields::name] == name) return buffer(entry[MetadataFields::buffer]);
    }
    return {};
  }

 private:
  static Bytes identified(Bytes bytes) {
    require<FileError>(has_identifier(bytes), "not a TensorFlow Lite model: the identifier ", file_identifier,
                       " is missing");
    return bytes;
  }

  mutable FlatFile file_;
  Table root_;
  Tables subgraphs_;
  Tables buffers_;
  Tables operator_codes_;
};

}  // namespace weft::inline v1::detail::tflite

#pragma once

#include <flatbuffers/flatbuffers.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "weft/core/error.hpp"

namespace weft::inline v1::detail::tflite {

static_assert(std::endian::native == std::endian::little, "constants are used in place, as little-endian");

using Bytes = std::span<const std::byte>;

/// Fails unless a model is as its format requires.
template <class... Parts>
WEFT_INLINE void require_valid(bool condition, const Parts&... parts) {
  require<FileError>(condition, "the model is damaged: ", parts...);
}

/// A field of a table in the schema: its position, and its value when the file leaves it out.
/// `T` is a scalar, a `Table`, a `std::vector` of either, `std::string_view` or `Bytes`.
template <class T, auto fallback = 0>
struct Field {
  int slot;
};

/// The bytes of a FlatBuffer, which must be aligned to 8.
///
/// Many tables may point at one vector, so a small file could unfold into a huge model. Everything that is
/// read therefore draws on an allowance proportional to the file's size.
class FlatFile {
 public:
  explicit FlatFile(Bytes bytes) : bytes_(bytes), allowance_(bytes.size() * unfolding_limit) {}

  Bytes bytes() const { return bytes_; }
  const std::uint8_t* data() const { return reinterpret_cast<const std::uint8_t*>(bytes_.data()); }
  /// Only buffers that follow the FlatBuffer may lie past its greatest size.
  flatbuffers::Verifier verifier() const {
    return {data(), std::min<std::size_t>(bytes_.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1)};
  }

  void spend(std::size_t bytes) {
    require_valid(bytes <= allowance_, "it unfolds to far more than its size");
    allowance_ -= bytes;
  }

 private:
  static constexpr std::size_t unfolding_limit = 64;

  Bytes bytes_;
  std::size_t allowance_;
};

/// A FlatBuffers table whose every field is verified before it is read, so that no reader can forget to.
/// An absent table reads as one whose fields are all absent.
class Table {
 public:
  Table() = default;

  static Table root(FlatFile& file) { return follow(file, file.data()); }

  explicit operator bool() const { return table_ != nullptr; }

  template <class T, auto fallback>
  requires std::is_scalar_v<T> T operator[](Field<T, fallback> field) const {
    using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
    const std::uint8_t* address = locate(field.slot, sizeof(Stored));
    if (address == nullptr) return static_cast<T>(fallback);
    Stored value{};
    std::memcpy(&value, address, sizeof(value));
    return static_cast<T>(value);
  }

  Table operator[](Field<Table> field) const {
    const std::uint8_t* offset = locate(field.slot, sizeof(Offset));
    return offset == nullptr ? Table() : follow(*file_, offset);
  }

  /// The bytes in place.
  Bytes operator[](Field<Bytes> field) const { return std::as_bytes(vector_bytes(field.slot, 1)); }

  std::string_view operator[](Field<std::string_view> field) const {
    const auto bytes = vector_bytes(field.slot, 1);
    if (bytes.empty()) return {};
    file_->spend(bytes.size());
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  template <class T>
  std::vector<T> operator[](Field<std::vector<T>> field) const {
    constexpr std::size_t element_size = std::is_same_v<T, Table> ? sizeof(Offset) : sizeof(T);
    const auto bytes = vector_bytes(field.slot, element_size);
    if (bytes.empty()) return {};
    file_->spend(bytes.size());
    std::vector<T> elements(bytes.size() / element_size);
    if constexpr (std::is_same_v<T, Table>) {
      for (std::size_t i = 0; i < elements.size(); ++i)
        elements[i] = follow(*file_, &bytes[i * element_size]);
    } else {
      std::memcpy(elements.data(), bytes.data(), bytes.size());
    }
    return elements;
  }

 private:
  using Offset = flatbuffers::uoffset_t;

  Table(FlatFile& file, const std::uint8_t* start)
      : file_(&file), table_(reinterpret_cast<const flatbuffers::Table*>(start)) {}

  static void verify(bool inside) {
    require_valid(inside, "an offset or a length leads outside the file, which may be cut short");
  }

  /// Where the offset that is stored at this address leads.
  static const std::uint8_t* target(const FlatFile& file, const std::uint8_t* offset) {
    const auto distance = file.verifier().VerifyOffset(static_cast<std::size_t>(offset - file.data()));
    verify(distance != 0);
    return offset + distance;
  }

  static Table follow(FlatFile& file, const std::uint8_t* offset) {
    const std::uint8_t* start = target(file, offset);
    verify(file.verifier().VerifyTableStart(start));
    return {file, start};
  }

  /// The address of a field of this size, or null if it is absent.
  const std::uint8_t* locate(int slot, std::size_t size) const {
    if (table_ == nullptr) return nullptr;
    const auto entry = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(slot));
    const std::uint8_t* address = table_->GetAddressOf(entry);
    verify(address == nullptr ||
           file_->verifier().Verify(static_cast<std::size_t>(address - file_->data()), size));
    return address;
  }

  std::span<const std::uint8_t> vector_bytes(int slot, std::size_t element_size) const {
    const std::uint8_t* offset = locate(slot, sizeof(Offset));
    if (offset == nullptr) return {};
    const std::uint8_t* vector = target(*file_, offset);
    verify(file_->verifier().VerifyVectorOrString(vector, element_size));
    return {vector + sizeof(Offset), flatbuffers::ReadScalar<Offset>(vector) * element_size};
  }

  FlatFile* file_ = nullptr;
  const flatbuffers::Table* table_ = nullptr;
};

}  // namespace weft::inline v1::detail::tflite

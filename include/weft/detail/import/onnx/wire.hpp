#pragma once

// The Protocol Buffers wire format, read in place.

#include <cstdint>
#include <string_view>

#include <protozero/pbf_reader.hpp>

#include "weft/core/error.hpp"
#include "weft/core/function_ref.hpp"

namespace weft::inline v1::detail::onnx {

template <class... Parts>
WEFT_INLINE void require_valid(bool condition, const Parts&... parts) {
  require<FileError>(condition, "the model is damaged: ", parts...);
}

/// One field of a message. Its wire type is checked before it is read, so that no reader can forget to.
class Field {
 public:
  explicit Field(protozero::pbf_reader& reader) : reader_(reader), number_(reader.tag()) {}

  std::uint32_t number() const { return number_; }
  bool is_read() const { return is_read_; }

  std::int64_t integer() { return as(protozero::pbf_wire_type::varint).get_int64(); }
  float real() { return as(protozero::pbf_wire_type::fixed32).get_float(); }

  /// A string, or a message.
  std::string_view bytes() {
    const protozero::data_view view = as(protozero::pbf_wire_type::length_delimited).get_view();
    return {view.data(), view.size()};
  }

  /// The entries of a repeated field may come one by one, or packed.
  void for_each_integer(FunctionRef<void(std::int64_t)> visit) {
    if (!is_packed()) return visit(integer());
    for (const std::int64_t value : as(protozero::pbf_wire_type::length_delimited).get_packed_int64())
      visit(value);
  }

  void for_each_real(FunctionRef<void(float)> visit) {
    if (!is_packed()) return visit(real());
    for (const float value : as(protozero::pbf_wire_type::length_delimited).get_packed_float()) visit(value);
  }

 private:
  bool is_packed() const { return reader_.wire_type() == protozero::pbf_wire_type::length_delimited; }

  protozero::pbf_reader& as(protozero::pbf_wire_type expected) {
    require_valid(reader_.wire_type() == expected, "field ", number_, " has the wire type ",
                  static_cast<int>(reader_.wire_type()), ", expected ", static_cast<int>(expected));
    is_read_ = true;
    return reader_;
  }

  protozero::pbf_reader& reader_;
  std::uint32_t number_;
  bool is_read_ = false;
};

/// Offers each field of a message in turn, and skips those that are left unread.
inline void for_each_field(std::string_view message, FunctionRef<void(Field&)> visit) {
  try {
    for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
      Field field(reader);
      visit(field);
      if (!field.is_read()) reader.skip();
    }
  } catch (const protozero::end_of_buffer_exception&) {
    require_valid(false, "a field reaches past the end of its message, as in a file that is cut short");
  } catch (const protozero::exception& error) {
    require_valid(false, "a field cannot be read (", error.what(), ')');
  }
}

}  // namespace weft::inline v1::detail::onnx

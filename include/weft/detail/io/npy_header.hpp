#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "weft/core/error.hpp"
#include "weft/core/tensor_info.hpp"

// A .npy file starts with a magic string, two bytes of version, the length of the header (2 bytes in
// version 1, then 4), and a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (1, 3), }

namespace weft::inline v1::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
/// NumPy's codes, in the order of `DataType`, which has no float64.
inline constexpr std::array<std::string_view, 10> npy_codes{"",   "f4", "f2", "i1", "u1",
                                                            "i2", "u2", "i4", "i8", "b1"};
inline constexpr char npy_native_order = std::endian::native == std::endian::little ? '<' : '>';

struct NpyHeader {
  TensorInfo info{};  ///< float64 is given as float32.
  bool float64 = false;
  bool swapped = false;  ///< The byte order is not this machine's.
  bool fortran_order = false;

  std::size_t element_bytes() const { return float64 ? sizeof(double) : size_of(info.type); }
};

/// Reads a header. Its errors start with `source`, the file's name.
class NpyHeaderReader {
 public:
  explicit NpyHeaderReader(std::string_view source) : source_(source) {}

  /// Takes the header off the front of a file's bytes.
  NpyHeader read(std::string_view& bytes) {
    rest_ = take_literal(bytes);
    NpyHeader header;
    bool has_order = false;
    bool has_shape = false;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        read_type(header);
      } else if (key == "fortran_order") {
        header.fortran_order = accept("True");
        has_order = header.fortran_order || accept("False");
      } else {
        check(key == "shape", "its header has the unknown key '", key, "'");
        header.info.shape = read_shape();
        has_shape = true;
      }
      accept(",");
    }
    check(header.info.present() && has_order && has_shape, "its header lacks descr, fortran_order or shape");
    return header;
  }

 private:
  template <class... Parts>
  void check(bool condition, const Parts&... parts) const {
    require<FileError>(condition, source_, " is not a .npy file that weft can read: ", parts...);
  }

  std::string_view take(std::string_view& bytes, std::size_t count) const {
    check(count <= bytes.size(), "it ends within its header");
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
  }

  std::string_view take_literal(std::string_view& bytes) const {
    constexpr int newest_version = 3;
    check(!bytes.starts_with("PK"), "it is a .npz archive; write one array with numpy.save");
    check(bytes.starts_with(npy_magic), "it does not start with \\x93NUMPY");
    take(bytes, npy_magic.size());
    const int version = static_cast<unsigned char>(take(bytes, 2).front());
    check(version >= 1 && version <= newest_version, "its version is ", version, ", expected 1 to ",
          newest_version);
    const std::string_view digits = take(bytes, version == 1 ? sizeof(std::uint16_t) : sizeof(std::uint32_t));
    std::size_t length = 0;
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
      length = length << CHAR_BIT | static_cast<unsigned char>(*digit);
    }
    return take(bytes, length);
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void expect(std::string_view token) { check(accept(token), "its header lacks a '", token, "'"); }

  std::string_view quoted() {
    const std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view content = take(rest_, rest_.find(quote));
    expect(quote);
    return content;
  }

  void read_type(NpyHeader& header) {
    check(!accept("["), "it holds records, expected plain numbers");
    const std::string_view descr = quoted();
    const bool has_order = descr.find_first_of("<>|=") == 0;
    const std::string_view code = descr.substr(has_order ? 1 : 0);
    header.swapped = descr.find_first_of("<>") == 0 && descr.front() != npy_native_order;
    header.float64 = code == "f8";
    const auto found = std::find(npy_codes.begin() + 1, npy_codes.end(), header.float64 ? "f4" : code);
    check(found != npy_codes.end(), "its element type is '", descr, "', expected float64 or one of ",
          data_types(AllTypes{}));
    header.info.type = static_cast<DataType>(found - npy_codes.begin());
  }

  Shape read_shape() {
    Shape shape;
    expect("(");
    while (!accept(")")) {
      std::int64_t extent = 0;
      const auto [stop, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      check(error == std::errc{} && extent >= 0, "dimension ", shape.rank(), " of its shape is not a count");
      check(shape.rank() < Shape::max_rank, "it has more than ", Shape::max_rank, " dimensions");
      shape.push_back(extent);
      rest_.remove_prefix(static_cast<std::size_t>(stop - rest_.data()));
      accept("L");  // Python 2 marked its long integers.
      accept(",");
    }
    return within_limits(shape);
  }

  std::string_view source_;
  std::string_view rest_;
};

/// A header of version 1, as NumPy writes it.
inline std::string format_npy_header(const TensorInfo& info) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t preamble = npy_magic.size() + 2 + sizeof(std::uint16_t);
  const std::string list = to_string(info.shape);
  std::string literal =
      text("{'descr': '", size_of(info.type) == 1 ? '|' : npy_native_order,
           npy_codes[static_cast<std::size_t>(info.type)], "', 'fortran_order': False, 'shape': (",
           list.substr(1, list.size() - 2), info.shape.rank() == 1 ? "," : "", "), }");
  literal.resize(round_up(preamble + literal.size() + 1, alignment) - preamble, ' ');
  literal.back() = '\n';
  return text(npy_magic, '\1', '\0', static_cast<char>(literal.size()),
              static_cast<char>(literal.size() >> CHAR_BIT), literal);
}

}  // namespace weft::inline v1::detail

#pragma once

// NumPy arrays as weft's views, and weft's results as NumPy arrays. Neither direction copies.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/common/model.hpp"

namespace weft::inline v1::detail::bindings::python {

namespace nb = nanobind;

inline nb::dlpack::dtype dtype_of(DataType type) {
  return visit_type(type, []<class T>(T /*element*/) {
    if constexpr (std::is_same_v<T, half>) {
      return nb::dlpack::dtype{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Float), 16, 1};
    } else {
      return nb::dtype<T>();
    }
  });
}

/// The array takes over the result's memory.
inline nb::object to_array(Result result) {
  std::array<std::size_t, Shape::max_rank> extents{};
  std::copy(result.info.shape.begin(), result.info.shape.end(), extents.begin());
  const nb::capsule owner(result.data.get(),
                          [](void* data) noexcept { delete[] static_cast<std::byte*>(data); });
  nb::ndarray<nb::numpy> array(result.data.release(), result.info.shape.rank(), extents.data(), owner,
                               nullptr, dtype_of(result.info.type));
  return array.cast(nb::rv_policy::reference);
}

/// The arguments of a call, which it keeps alive and in place while the GIL is released.
class Arguments {
 public:
  Arguments(const Model& model, const nb::args& by_position, const nb::kwargs& by_name) : model_(model) {
    arrays_.reserve(model.inputs().size());
    arguments_.reserve(model.inputs().size());
    for (const nb::handle value : by_position) add(arguments_.size(), value);
    for (const auto [name, value] : by_name) add(nb::cast<std::string_view>(name), value);
  }

  std::span<const Argument> get() const { return arguments_; }

 private:
  /// nanobind makes a dense copy of an array that is not dense. It never changes the element type.
  using Array = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

  void add(const PortKey& key, nb::handle value) {
    const std::size_t position = model_.find_input(key);
    const ModelPort& port = model_.inputs()[position];
    Array& array = arrays_.emplace_back();
    if (!nb::try_cast(value, array) || !array.is_valid() || array.dtype() != dtype_of(port.type))
      fail("the input \"", port.name, "\" is ", describe(value), ", expected an array of ", port.type);
    const Shape shape(std::span(array.shape_ptr(), array.ndim()));
    arguments_.push_back({position, {array.data(), {port.type, shape}}});
  }

  static std::string describe(nb::handle value) {
    const nb::object dtype = nb::getattr(value, "dtype", nb::none());
    const nb::str pattern(dtype.is_none() ? "of type {}" : "of type {} with dtype {}");
    return nb::cast<std::string>(pattern.format(nb::inst_name(value), dtype));
  }

  const Model& model_;
  std::vector<Array> arrays_;
  std::vector<Argument> arguments_;
};

}  // namespace weft::inline v1::detail::bindings::python

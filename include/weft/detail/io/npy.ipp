#pragma once

#include "weft/detail/core/strided_copy.hpp"
#include "weft/detail/io/npy_header.hpp"
#include "weft/io/npy.hpp"

namespace weft::inline v1 {

namespace detail {

/// The elements of a file in the order of their places in a row-major tensor.
inline StridedCopy npy_order(const NpyHeader& header) {
  const Shape& shape = header.info.shape;
  const Strides strides = dense_strides(shape);
  StridedCopy order;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    order.push_back({shape[axis], header.fortran_order ? shape.size(0, axis) : strides[axis], strides[axis]});
  }
  return order;
}

inline void store_npy_element(const char* stored, const NpyHeader& header, std::byte* target,
                              std::string_view source) {
  std::array<char, sizeof(double)> element{};
  const std::size_t size = header.element_bytes();
  std::copy_n(stored, size, element.begin());
  if (header.swapped) std::reverse(element.begin(), element.begin() + size);
  if (header.info.type == DataType::boolean) element.front() = element.front() != 0 ? 1 : 0;
  if (!header.float64) {
    std::memcpy(target, element.data(), size);
    return;
  }
  const auto wide = std::bit_cast<double>(element);
  require<FileError>(!std::isfinite(wide) || std::abs(wide) <= std::numeric_limits<float>::max(), source,
                     " holds ", wide, ", which does not fit float32");
  const auto narrow = static_cast<float>(wide);
  std::memcpy(target, &narrow, sizeof narrow);
}

inline AnyTensor narrow_to_int32(const AnyTensor& wide, std::string_view source) {
  Tensor<std::int32_t> narrow(wide.shape());
  const auto* const values = wide.as<std::int64_t>().data();
  std::transform(values, values + wide.size(), narrow.data(), [&](std::int64_t value) {
    require<FileError>(std::in_range<std::int32_t>(value), source, " holds ", value,
                       ", which does not fit int32");
    return static_cast<std::int32_t>(value);
  });
  return narrow;
}

inline bool lacks_only_batch(const Shape& found, const Shape& expected) {
  return expected.rank() > 0 && expected[0] == 1 &&
         std::equal(found.begin(), found.end(), expected.begin() + 1, expected.end());
}

}  // namespace detail

WEFT_BODY AnyTensor parse_npy(std::string_view bytes, std::string_view source) {
  const detail::NpyHeader header = detail::NpyHeaderReader(source).read(bytes);
  const auto stored_size = static_cast<detail::Index>(header.element_bytes());
  const auto size = static_cast<detail::Index>(size_of(header.info.type));
  const detail::Index count = header.info.shape.size();
  detail::require<FileError>(std::ssize(bytes) == count * stored_size, source, " has ", bytes.size(),
                             " bytes of data, expected ", count * stored_size, " for the shape ",
                             header.info.shape);
  AnyTensor tensor(header.info);
  std::byte* const target = detail::data_as(tensor.view());
  if (header.fortran_order || header.swapped || header.float64 || tensor.type() == DataType::boolean) {
    const detail::StridedCopy order = detail::npy_order(header);
    order.for_each(order.rank, 0, count, [&](detail::Index from, detail::Index to) {
      detail::store_npy_element(bytes.data() + from * stored_size, header, target + to * size, source);
    });
  } else if (count > 0) {
    std::memcpy(target, bytes.data(), bytes.size());
  }
  return tensor;
}

WEFT_BODY AnyTensor load_npy(const std::filesystem::path& path) {
  return parse_npy(detail::read_file(path, limits().file_bytes), detail::path_text(path));
}

WEFT_BODY AnyTensor load_npy(const std::filesystem::path& path, const TensorInfo& expected) {
  AnyTensor tensor = load_npy(path);
  const TensorInfo found = tensor.info();
  if (found.type == DataType::int64 && expected.type == DataType::int32) {
    tensor = detail::narrow_to_int32(tensor, detail::path_text(path));
  }
  const bool fits = found.shape == expected.shape || detail::lacks_only_batch(found.shape, expected.shape);
  detail::require(fits, detail::path_text(path), " has the shape ", found.shape, ", expected ",
                  expected.shape);
  detail::require(tensor.type() == expected.type, detail::path_text(path), " holds ",
                  found.type == DataType::float32 ? "floating-point numbers" : to_string(found.type),
                  ", expected ", expected.type,
                  expected.quantization.is_quantized() ? " with " + to_string(expected.quantization) : "");
  return AnyTensor(AnyConstView(tensor.data(), expected));
}

WEFT_BODY std::string format_npy(const AnyConstView& tensor) {
  detail::require(tensor.info().present(), "format_npy: the tensor is absent");
  std::string bytes = detail::format_npy_header(tensor.info());
  const std::size_t header_size = bytes.size();
  bytes.resize(header_size + tensor.info().bytes());
  detail::copy_view(tensor, AnyView(bytes.data() + header_size, tensor.info()));
  return bytes;
}

WEFT_BODY void save_npy(const std::filesystem::path& path, const AnyConstView& tensor) {
  detail::write_file(path, format_npy(tensor));
}

}  // namespace weft::inline v1

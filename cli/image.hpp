#pragma once

// A picture as the input of a model.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "cli/options.hpp"
#include "cli/picture.hpp"
#include "weft/detail/families/window/volume.hpp"

namespace weft::cli {

/// A tensor's shape, read as one picture.
struct PictureShape {
  Layout layout;
  detail::Volume volume;

  /// For a shape of rank 3, or of rank 4 with a batch of 1.
  static std::optional<PictureShape> of(const Shape& shape, Layout layout) {
    const int rank = shape.rank();
    if (shape.size() == 0 || (rank != 3 && (rank != 4 || shape[0] != 1))) return std::nullopt;
    return PictureShape{layout,
                        detail::Volume::of({1, shape[rank - 3], shape[rank - 2], shape[rank - 1]}, layout)};
  }

  /// An input is a picture if it has 1, 3 or 4 channels, last or else first.
  static std::optional<PictureShape> of_input(const Shape& shape) {
    for (const Layout layout : {Layout::nhwc, Layout::nchw}) {
      const std::optional<PictureShape> picture = of(shape, layout);
      const int channels = picture ? picture->channels() : 0;
      if (channels == 1 || channels == 3 || channels == 4) return picture;
    }
    return std::nullopt;
  }

  int height() const { return static_cast<int>(volume.height()); }
  int width() const { return static_cast<int>(volume.width()); }
  int channels() const { return static_cast<int>(volume.channels); }
  double aspect() const { return static_cast<double>(width()) / height(); }
  detail::Index offset(detail::Index pixel, int channel) const {
    return volume.offset(layout, 0, pixel, channel);
  }
};

/// The part of a picture that a model sees: the largest in its middle that has the input's proportions.
inline Area seen_part(const Picture& picture, const PictureShape& input) {
  const Area whole = area_of(picture);
  const auto kept = [](double wanted, int most) {
    return static_cast<int>(std::clamp<double>(std::round(wanted), 1, most));
  };
  const int width = kept(whole.height() * input.aspect(), whole.width());
  const int height = kept(whole.width() / input.aspect(), whole.height());
  const int left = (whole.width() - width) / 2;
  const int top = (whole.height() - height) / 2;
  return {left, top, left + width, top + height};
}

/// The first of two neighbouring axes that are free and have no size yet, or -1.
inline int open_picture_axis(const Shape& shape, std::span<const int> free_axes) {
  const auto is_open = [&](int axis) {
    return std::count(free_axes.begin(), free_axes.end(), axis) > 0 && shape[axis] == 1;
  };
  for (const int axis : {shape.rank() - 3, shape.rank() - 2}) {
    if (is_open(axis) && is_open(axis + 1)) return axis;
  }
  return -1;
}

template <class T>
T from_sample(std::uint8_t sample, PixelRange range) {
  constexpr float white = 255;
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(sample + std::numeric_limits<T>::min());
  } else {
    return static_cast<T>(range.low + static_cast<float>(sample) / white * (range.high - range.low));
  }
}

/// Decodes a JPEG or PNG file for an input: upright, cropped about its centre to the input's aspect ratio,
/// and resized. uint8 takes the bytes, int8 subtracts 128, and floats span the range. Where the height and
/// the width are among the `free_axes` and have been left at 1, they become the picture's own.
inline AnyTensor decode_image(std::string_view bytes, const std::string& name, TensorInfo input,
                              PixelRange range, std::span<const int> free_axes = {}) {
  // A damaged header leaves the axes at 1, and decoding then names the fault.
  const Area own = area_in_file(bytes);
  if (const int axis = open_picture_axis(input.shape, free_axes); axis >= 0 && own.width() > 0) {
    input.shape[axis] = own.height();
    input.shape[axis + 1] = own.width();
  }
  const std::optional<PictureShape> target = PictureShape::of_input(input.shape);
  detail::require(target.has_value(), name, " is an image, but the input has the shape ", input.shape,
                  ", which is not one picture of 1, 3 or 4 channels; pass a .npy file");
  detail::require(detail::is_float(input.type) || detail::is_8bit(input.type), name,
                  " is an image, but the input is ", input.type, "; pass a .npy file");
  const Picture whole = decode_picture(bytes, name, target->channels());
  const Picture samples = resized(whole, seen_part(whole, *target), target->height(), target->width());

  AnyTensor tensor(input);
  detail::visit_type<detail::FloatTypes::With<std::int8_t, std::uint8_t>>(
      input.type, [&]<class T>(T /*type*/) {
        T* const elements = tensor.as<T>().data();
        const int channels = target->channels();
        for (detail::Index index = 0; const std::uint8_t sample : samples) {
          elements[target->offset(index / channels, static_cast<int>(index % channels))] =
              from_sample<T>(sample, range);
          ++index;
        }
      });
  return tensor;
}

}  // namespace weft::cli

#include "cli/image.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_FAILURE_USERMSG
#include <stb_image.h>

#include "cli/exif.hpp"

namespace weft::cli {
namespace {

using detail::Index;

struct Axis {
  Index extent = 1;
  Index stride = 0;
};

/// Where the samples of a picture lie in an array.
struct Layout {
  Axis rows{};
  Axis columns{};
  Axis channels{};
  Index origin = 0;

  Index at(Index row, Index column, Index channel) const {
    return origin + row * rows.stride + column * columns.stride + channel * channels.stride;
  }

  void flip(Axis& axis) {
    origin += (axis.extent - 1) * axis.stride;
    axis.stride = -axis.stride;
  }

  void crop(Axis& axis, double extent) {
    const Index kept = std::clamp<Index>(std::llround(extent), 1, axis.extent);
    origin += (axis.extent - kept) / 2 * axis.stride;
    axis.extent = kept;
  }
};

Layout input_layout(const TensorInfo& input, const std::string& name) {
  const Shape& shape = input.shape;
  const Strides strides = detail::dense_strides(shape);
  const auto axis = [&](int from_end) {
    return Axis{shape[shape.rank() - from_end], strides[shape.rank() - from_end]};
  };
  const auto is_channels = [&](int from_end) {
    const Index extent = axis(from_end).extent;
    return extent == 1 || extent == 3 || extent == 4;
  };
  const bool one_picture = shape.size() > 0 && (shape.rank() == 3 || (shape.rank() == 4 && shape[0] == 1));
  if (one_picture && is_channels(1)) return {axis(3), axis(2), axis(1)};
  if (one_picture && is_channels(3)) return {axis(2), axis(1), axis(3)};
  detail::fail(name, " is an image, but the input has the shape ", shape,
               ", which is not one picture of 1, 3 or 4 channels; pass a .npy file");
}

/// The source pixels that make one target pixel, by a triangle filter that widens as the picture shrinks.
struct Taps {
  Index first = 0;
  std::vector<float> weights{};
};

std::vector<Taps> resize_taps(Index from, Index to) {
  const double step = static_cast<double>(from) / static_cast<double>(to);
  const double radius = std::max(step, 1.0);
  std::vector<Taps> all(to);
  for (Index target = 0; target < to; ++target) {
    const double centre = (static_cast<double>(target) + 0.5) * step - 0.5;
    Taps& taps = all[target];
    taps.first = std::max<Index>(std::llround(std::ceil(centre - radius)), 0);
    float sum = 0;
    for (Index source = taps.first; source < from && static_cast<double>(source) < centre + radius;
         ++source) {
      sum += taps.weights.emplace_back(1 - std::abs(static_cast<double>(source) - centre) / radius);
    }
    for (float& weight : taps.weights) weight /= sum;
  }
  return all;
}

/// The samples of the resized picture, from 0 to 255.
std::vector<float> resize(const stbi_uc* pixels, const Layout& source, const Layout& target) {
  const std::vector<Taps> rows = resize_taps(source.rows.extent, target.rows.extent);
  const std::vector<Taps> columns = resize_taps(source.columns.extent, target.columns.extent);
  const Index channels = target.channels.extent;
  std::vector<float> samples(rows.size() * columns.size() * channels);
  for (Index index = 0; index < std::ssize(samples); ++index) {
    const Index channel = index % channels;
    const Index column = index / channels % target.columns.extent;
    const Index row = index / channels / target.columns.extent;
    float sum = 0;
    for (Index y = 0; y < std::ssize(rows[row].weights); ++y) {
      for (Index x = 0; x < std::ssize(columns[column].weights); ++x) {
        const float sample = pixels[source.at(rows[row].first + y, columns[column].first + x, channel)];
        sum += rows[row].weights[y] * columns[column].weights[x] * sample;
      }
    }
    samples[target.at(row, column, channel)] = std::round(sum);
  }
  return samples;
}

Layout upright_centre(Layout picture, Orientation orientation, const Layout& target) {
  if (orientation.flip_rows) picture.flip(picture.rows);
  if (orientation.flip_columns) picture.flip(picture.columns);
  if (orientation.transpose) std::swap(picture.rows, picture.columns);
  const double aspect = static_cast<double>(target.columns.extent) / static_cast<double>(target.rows.extent);
  const auto width = static_cast<double>(picture.columns.extent);
  picture.crop(picture.columns, static_cast<double>(picture.rows.extent) * aspect);
  picture.crop(picture.rows, width / aspect);
  return picture;
}

/// The first of two neighbouring axes that are free and have no size yet, or -1.
int open_picture_axis(const Shape& shape, std::span<const int> free_axes) {
  const auto is_open = [&](int axis) {
    return std::count(free_axes.begin(), free_axes.end(), axis) > 0 && shape[axis] == 1;
  };
  for (const int axis : {shape.rank() - 3, shape.rank() - 2}) {
    if (is_open(axis) && is_open(axis + 1)) return axis;
  }
  return -1;
}

template <class T>
T from_sample(float sample, PixelRange range) {
  constexpr float white = 255;
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<int>(sample) + std::numeric_limits<T>::min());
  } else {
    return static_cast<T>(range.low + sample / white * (range.high - range.low));
  }
}

}  // namespace

bool is_image(std::string_view bytes) {
  return bytes.starts_with("\xFF\xD8") || bytes.starts_with("\x89PNG");
}

AnyTensor decode_image(std::string_view bytes, const std::string& name, const TensorInfo& declared,
                       PixelRange range, std::span<const int> free_axes) {
  TensorInfo input = declared;
  const Orientation orientation = exif_orientation(bytes);
  int width = 0;
  int height = 0;
  const auto* const data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const int open_axis = open_picture_axis(input.shape, free_axes);
  if (open_axis >= 0 &&
      stbi_info_from_memory(data, static_cast<int>(bytes.size()), &width, &height, nullptr) != 0) {
    input.shape[open_axis] = orientation.transpose ? width : height;
    input.shape[open_axis + 1] = orientation.transpose ? height : width;
  }
  const Layout target = input_layout(input, name);
  detail::require(detail::is_float(input.type) || detail::is_8bit(input.type), name,
                  " is an image, but the input is ", input.type, "; pass a .npy file");
  const Index channels = target.channels.extent;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(data, static_cast<int>(bytes.size()), &width, &height, nullptr,
                            static_cast<int>(channels)),
      stbi_image_free);
  if (!pixels) {
    const char* const reason = stbi_failure_reason();
    detail::fail<FileError>("cannot decode the image ", name, ": ",
                            reason != nullptr ? reason : "it is damaged");
  }
  const Layout stored{{height, width * channels}, {width, channels}, {channels, 1}};
  const std::vector<float> samples =
      resize(pixels.get(), upright_centre(stored, orientation, target), target);

  AnyTensor tensor(input);
  detail::visit_type<detail::FloatTypes::With<std::int8_t, std::uint8_t>>(
      input.type, [&]<class T>(T /*type*/) {
        std::transform(samples.begin(), samples.end(), tensor.as<T>().data(),
                       [&](float sample) { return from_sample<T>(sample, range); });
      });
  return tensor;
}

}  // namespace weft::cli

#include "cli/picture.hpp"

#include <algorithm>
#include <array>
#include <memory>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_WRITE_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_FAILURE_USERMSG
#include <stb_easy_font.h>
#include <stb_image.h>
#include <stb_image_resize.h>
#include <stb_image_write.h>

#include "cli/exif.hpp"

namespace weft::cli {
namespace {

Picture upright(const TensorView<const std::uint8_t>& stored, Orientation orientation) {
  const detail::Index rows = stored.shape()[0];
  const detail::Index columns = stored.shape()[1];
  const detail::Index channels = stored.shape()[2];
  Picture picture(orientation.transpose ? Shape{columns, rows, channels} : stored.shape());
  for (detail::Index row = 0; row < rows; ++row) {
    for (detail::Index column = 0; column < columns; ++column) {
      const detail::Index y = orientation.flip_rows ? rows - 1 - row : row;
      const detail::Index x = orientation.flip_columns ? columns - 1 - column : column;
      std::copy_n(&stored(row, column, 0), channels,
                  orientation.transpose ? &picture(x, y, 0) : &picture(y, x, 0));
    }
  }
  return picture;
}

int channels_of(const Picture& picture) { return static_cast<int>(picture.shape()[2]); }

}  // namespace

bool is_image(std::string_view bytes) {
  return bytes.starts_with("\xFF\xD8") || bytes.starts_with("\x89PNG");
}

Picture decode_picture(std::string_view bytes, const std::string& name, int channels) {
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()),
                            &width, &height, nullptr, channels),
      stbi_image_free);
  if (!pixels) {
    const char* const reason = stbi_failure_reason();
    detail::fail<FileError>("cannot decode the image ", name, ": ",
                            reason != nullptr ? reason : "it is damaged");
  }
  return upright({pixels.get(), {height, width, channels}}, exif_orientation(bytes));
}

Area area_in_file(std::string_view bytes) {
  int width = 0;
  int height = 0;
  if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()),
                            &width, &height, nullptr) == 0)
    return {};
  return exif_orientation(bytes).transpose ? Area{0, 0, height, width} : Area{0, 0, width, height};
}

Picture resized(const Picture& picture, const Area& part, int height, int width) {
  const int channels = channels_of(picture);
  Picture result({height, width, channels});
  const int succeeded = stbir_resize_uint8_generic(
      &picture(part.top, part.left, 0), part.width(), part.height(), area_of(picture).width() * channels,
      result.data(), width, height, width * channels, channels, STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP,
      STBIR_FILTER_TRIANGLE, STBIR_COLORSPACE_LINEAR, nullptr);
  detail::require<ResourceError>(succeeded != 0, "there is no memory to resize a picture of ",
                                 picture.shape());
  return result;
}

std::string encode_png(const Picture& picture) {
  std::string file;
  const auto append = [](void* target, void* bytes, int size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(bytes), size);
  };
  const Area area = area_of(picture);
  const int succeeded = stbi_write_png_to_func(append, &file, area.width(), area.height(),
                                               channels_of(picture), picture.data(), 0);
  detail::require<ResourceError>(succeeded != 0, "there is no memory to encode a picture of ",
                                 picture.shape());
  return file;
}

std::vector<Area> letter_strokes(std::string line) {
  constexpr std::size_t most_strokes_in_a_letter = 16;
  struct Corner {
    float x, y, z, color;
  };
  std::replace_if(
      line.begin(), line.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  std::vector<std::array<Corner, 4>> quads(line.size() * most_strokes_in_a_letter);
  quads.resize(stb_easy_font_print(0, 0, line.data(), nullptr, quads.data(),
                                   static_cast<int>(quads.size() * sizeof(quads[0]))));
  std::vector<Area> strokes;
  for (const auto& quad : quads) {
    strokes.push_back({static_cast<int>(quad[0].x), static_cast<int>(quad[0].y), static_cast<int>(quad[2].x),
                       static_cast<int>(quad[2].y)});
  }
  return strokes;
}

}  // namespace weft::cli

#pragma once

// Photos and class names for the classifier examples, read as the weft command reads them.

#include <string>

#include "cli/image.hpp"
#include "cli/labels.hpp"

namespace weft::networks {

using cli::format_top_classes;
using cli::load_labels;

/// A JPEG or PNG file, cropped and resized for an input. A float input spans the range.
inline AnyTensor load_photo(const std::string& path, const TensorInfo& input, cli::PixelRange range = {}) {
  return cli::decode_image(detail::read_file(path), path, input, range);
}

}  // namespace weft::networks

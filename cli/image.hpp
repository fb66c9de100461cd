#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/options.hpp"
#include "weft/core/tensor.hpp"

namespace weft::cli {

bool is_image(std::string_view bytes);

/// Decodes a JPEG or PNG file for an input: upright, cropped about its centre to the input's aspect ratio,
/// and resized. uint8 takes the bytes, int8 subtracts 128, and floats span the range. Where the height and
/// the width are among the `free_axes` and have been left at 1, they become the picture's own.
AnyTensor decode_image(std::string_view bytes, const std::string& name, const TensorInfo& input,
                       PixelRange range, std::span<const int> free_axes = {});

}  // namespace weft::cli

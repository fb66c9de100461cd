#pragma once

#include <cstdint>

#include "weft/core/shape.hpp"

namespace weft::inline v1 {

/// The order of the axes of an image or a volume. Channels-last is the fast one.
enum class Layout : std::uint8_t { nhwc, nchw, ndhwc = nhwc, ncdhw = nchw };

}  // namespace weft::inline v1

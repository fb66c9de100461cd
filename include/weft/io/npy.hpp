#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "weft/core/error.hpp"
#include "weft/core/file.hpp"
#include "weft/core/limits.hpp"
#include "weft/core/tensor.hpp"
#include "weft/detail/core/linkage.hpp"

namespace weft::inline v1 {

/// Reads the bytes of a NumPy `.npy` file of version 1 to 3, in C or Fortran order and either byte order.
/// float64 becomes float32. `source` names the bytes in errors.
WEFT_BODY AnyTensor parse_npy(std::string_view bytes, std::string_view source = "the data");

/// Reads a `.npy` file, as `parse_npy` does.
WEFT_BODY AnyTensor load_npy(const std::filesystem::path& path);

/// Reads a `.npy` file as the tensor that a network's input expects, with that one's quantisation. The file
/// may hold float64 for float32 or int64 for int32, and may leave out a batch dimension of 1.
WEFT_BODY AnyTensor load_npy(const std::filesystem::path& path, const TensorInfo& expected);

/// The bytes of a `.npy` file that holds the tensor's stored values. The format has no quantisation.
WEFT_BODY std::string format_npy(const AnyConstView& tensor);

/// Writes a `.npy` file, whole or not at all.
WEFT_BODY void save_npy(const std::filesystem::path& path, const AnyConstView& tensor);

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/io/npy.ipp"
#endif

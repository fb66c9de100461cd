#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <istream>
#include <string>
#include <string_view>
#include <utility>

#include "weft/core/error.hpp"
#include "weft/core/file.hpp"
#include "weft/detail/core/linkage.hpp"
#include "weft/profile/trace.hpp"

namespace weft::inline v1 {

/// The formats in which weft writes a trace.
enum class TraceFormat : std::uint8_t {
  chrome,  ///< Chrome's trace event JSON.
  atrace,  ///< Android's atrace text.
};

/// Reads Chrome trace JSON, atrace text or systrace HTML, in UTF-8. The content decides which it is.
WEFT_BODY Trace read_trace(std::istream& input);

/// Reads a file as `read_trace` does, a little at a time.
WEFT_BODY Trace load_trace(const std::filesystem::path& path);

/// The content of a trace file.
WEFT_BODY std::string format_trace(const Trace& trace, TraceFormat format);

/// Writes Chrome trace JSON if the name ends in `.json`, and atrace text otherwise.
WEFT_BODY void save_trace(const std::filesystem::path& path, const Trace& trace);

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/profile/trace_file.ipp"
#endif

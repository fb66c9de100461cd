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
#include "weft/profile/atrace.hpp"
#include "weft/profile/chrome.hpp"
#include "weft/profile/trace.hpp"
#include "weft/profile/trace_builder.hpp"

namespace weft::inline v1 {

/// The formats in which weft writes a trace.
enum class TraceFormat : std::uint8_t {
  chrome,  ///< Chrome's trace event JSON.
  atrace,  ///< Android's atrace text.
};

/// Reads Chrome trace JSON, atrace text or systrace HTML, in UTF-8. The content decides which it is.
inline Trace read_trace(std::istream& input) {
  for (const char byte : detail::tracing::byte_order_mark) {
    if (input.peek() == static_cast<unsigned char>(byte)) input.get();
  }
  const int first = (input >> std::ws).peek();
  constexpr int utf16_mark = 0xFE;  // FF FE or FE FF
  detail::require<FileError>(first < utf16_mark, "the trace is UTF-16 text; save it as UTF-8");
  detail::tracing::TraceBuilder builder;
  if (first == '{' || first == '[') {
    detail::tracing::read_chrome(input, builder);
  } else {
    detail::tracing::read_atrace(input, builder);
  }
  detail::require<FileError>(!input.bad(), "the trace could not be read to its end");
  return std::move(builder).finish();
}

/// Reads a file as `read_trace` does, a little at a time.
inline Trace load_trace(const std::filesystem::path& path) {
  std::ifstream input(path, std::ios::binary);
  input.peek();  // A folder opens, and fails only when it is read.
  if (!input) {
    const std::string reason = detail::last_system_error().message();
    detail::fail<FileError>("cannot read ", path.string(), ": ", reason);
  }
  return read_trace(input);
}

/// The content of a trace file.
inline std::string format_trace(const Trace& trace, TraceFormat format) {
  return format == TraceFormat::chrome ? detail::tracing::write_chrome(trace.data())
                                       : detail::tracing::write_atrace(trace.data());
}

/// Writes Chrome trace JSON if the name ends in `.json`, and atrace text otherwise.
inline void save_trace(const std::filesystem::path& path, const Trace& trace) {
  const bool json = path.extension() == ".json" || path.extension() == ".JSON";
  detail::write_file(path, format_trace(trace, json ? TraceFormat::chrome : TraceFormat::atrace));
}

}  // namespace weft::inline v1

#pragma once

#include "weft/detail/profile/atrace.hpp"
#include "weft/detail/profile/chrome.hpp"
#include "weft/detail/profile/trace_builder.hpp"
#include "weft/profile/trace_file.hpp"

namespace weft::inline v1 {

WEFT_BODY Trace read_trace(std::istream& input) {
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

WEFT_BODY Trace load_trace(const std::filesystem::path& path) {
  std::ifstream input(path, std::ios::binary);
  input.peek();  // A folder opens, and fails only when it is read.
  if (!input) {
    const std::string reason = detail::last_system_error().message();
    detail::fail<FileError>("cannot read ", detail::path_text(path), ": ", reason);
  }
  return read_trace(input);
}

WEFT_BODY std::string format_trace(const Trace& trace, TraceFormat format) {
  return format == TraceFormat::chrome ? detail::tracing::write_chrome(trace.data())
                                       : detail::tracing::write_atrace(trace.data());
}

WEFT_BODY void save_trace(const std::filesystem::path& path, const Trace& trace) {
  const bool json = path.extension() == ".json" || path.extension() == ".JSON";
  detail::write_file(path, format_trace(trace, json ? TraceFormat::chrome : TraceFormat::atrace));
}

}  // namespace weft::inline v1

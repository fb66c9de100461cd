#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

#if defined(_WIN32)
#include <io.h>
#else
#include <unistd.h>
#endif

#include "weft/core/file.hpp"
#include "weft/detail/profile/columns.hpp"

namespace weft::cli {

using detail::fixed;
using detail::one_line;
using detail::text;
using detail::TextTable;
using detail::utf8_path;

inline constexpr auto flush_right = TextTable::Align::right;

inline void print(std::string_view output) {
  if (std::fwrite(output.data(), 1, output.size(), stdout) == output.size() && std::fflush(stdout) == 0)
    return;
  detail::fail<FileError>("cannot write the output: ", detail::last_system_error().message());
}

inline void warn(std::string_view message) {
  std::fprintf(stderr, "weft: warning: %s\n", one_line(message).c_str());
}

/// Returns `read()`, and makes sure that a complaint about the file's content names the file.
auto naming_file(const std::string& path, const auto& read) {
  try {
    return read();
  } catch (const FileError& error) {
    if (std::string_view(error.what()).starts_with("cannot read")) throw;
    detail::fail<FileError>(path, ": ", error.what());
  }
}

inline std::string mebibytes(std::size_t bytes) {
  constexpr double mebibyte = 1 << 20;
  return fixed(static_cast<double>(bytes) / mebibyte, 2) + " MiB";
}

inline std::string percentage(double part, double whole) {
  constexpr double percent = 100;
  return fixed(whole > 0 ? percent * part / whole : 0, 1) + '%';
}

/// The end of a long text, in whole letters.
inline std::string last_letters(const std::string& whole, std::size_t longest) {
  if (whole.size() <= longest) return whole;
  const auto continues_letter = [](char byte) { return (byte & 0xc0) == 0x80; };
  const auto start = whole.end() - static_cast<std::ptrdiff_t>(longest);
  return "..." + std::string(std::find_if_not(start, whole.end(), continues_letter), whole.end());
}

/// A layer's name is a path, whose end tells the most.
inline std::string brief_name(const std::string& layer) {
  constexpr std::size_t longest = 28;
  return last_letters(detail::short_layer_name(layer), longest);
}

/// A line on the terminal that shows how long work is going, and is gone at the end. A pipe gets nothing.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (drawn_) std::fputs(erase_line, stderr);
  }

  static bool is_seen() { return isatty(fileno(stderr)) != 0; }

  /// A line that stays.
  static void note(std::string_view line) {
    if (is_seen()) std::fprintf(stderr, "%s%s\n", erase_line, one_line(line).c_str());
  }

  static std::string bar(double fraction) {
    constexpr std::size_t width = 10;
    std::string marks(static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * width), '#');
    marks.resize(width, '.');
    return text('[', marks, "] ");
  }

  /// For work that cannot tell how far it is.
  void show(std::string_view activity) {
    constexpr std::size_t widest = 78;
    if (!on_terminal_) return;
    std::fprintf(stderr, "%s%s", erase_line, one_line(activity.substr(0, widest)).c_str());
    drawn_ = true;
  }

  /// Draws a bar, a few times a second at most.
  void show(double fraction, std::string_view activity) {
    constexpr std::chrono::milliseconds interval(100);
    if (!on_terminal_ || Clock::now() < next_draw_) return;
    next_draw_ = Clock::now() + interval;
    show(text(bar(fraction), activity));
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr const char* erase_line = "\r\033[K";

  bool on_terminal_ = is_seen();
  bool drawn_ = false;
  Clock::time_point next_draw_{};
};

}  // namespace weft::cli

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::cli {

/// What black and white become in a floating-point input.
struct PixelRange {
  float low = -1;
  float high = 1;
};

struct NamedShape {
  std::string input;
  std::vector<std::int64_t> extents;
};

/// The command line. Each command reads the options that `main` offers for it.
struct Options {
  std::string command;
  std::string file;  ///< The model or the trace.

  std::vector<std::string> backends;  ///< In order of preference.
  int threads = 1;
  std::optional<int> spin_microseconds;
  bool keep_denormals = false;
  bool fp16 = false;
  bool dynamic_quantization = false;
  std::string device;
  std::string cache_dir;

  std::string signature;
  std::vector<std::string> inputs;
  std::vector<NamedShape> shapes;
  PixelRange input_range;
  int runs = 0;  ///< 0 leaves the number to the command.
  std::string output_dir;
  std::string labels;
  std::string draw;
  float min_score = 0.5F;
  bool profile = false;
  std::string trace;

  bool json = false;
  bool dot = false;
  bool registry = false;
  bool total_times = false;
  bool per_execution = false;
  std::string level = "normal";
};

/// Runs the command. Bad input and failed runs raise exceptions.
void execute(const Options& options);

}  // namespace weft::cli

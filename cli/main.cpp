// The `weft` command's grammar. This is the only file that includes CLI11, which is slow to compile.

#include <algorithm>
#include <cstdio>
#include <exception>
#include <limits>
#include <new>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "cli/options.hpp"
#include "cli/spelling.hpp"
#include "weft/cpu/available_threads.hpp"
#include "weft/detail/core/paths.hpp"

namespace weft::cli {
namespace {

enum ExitStatus : int { success, failure, bad_usage };

CLI::Validator count_up_to(int most) { return CLI::Range(1, most).description(""); }

bool parse_number(const std::string& text, float& number) {
  std::istringstream input(text);
  return input >> number && (input >> std::ws).eof();
}

/// Names may hold an equals sign, and shapes cannot.
NamedShape parse_shape(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  NamedShape shape{text.substr(0, equals), {}};
  std::istringstream input(equals == std::string::npos ? "" : "x" + text.substr(equals + 1));
  char separator = 0;
  for (std::int64_t extent = 0; input >> separator && separator == 'x' && input >> extent && extent >= 0;) {
    shape.extents.push_back(extent);
    if (input.eof()) return shape;
  }
  throw CLI::ValidationError("--shape",
                             "found " + text + ", expected a name and a shape such as image=1x480x640x3");
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& purpose,
                      const std::string& example) {
  return *app.add_subcommand(name, purpose)->footer("Example:\n  weft " + example);
}

void add_model(CLI::App& command, Options& options) {
  command.add_option("MODEL", options.file, "A .tflite or .onnx file")->required()->type_name("");
  command.add_option("--signature", options.signature, "The entry point to load (default: the main graph)")
      ->type_name("NAME");
  const auto add_shapes = [&options](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) options.shapes.push_back(parse_shape(text));
  };
  command
      .add_option_function<std::vector<std::string>>("--shape", add_shapes,
                                                     "The shape of an input that has no file")
      ->allow_extra_args(false)
      ->type_name("NAME=1x480x640x3");
}

void add_device_options(CLI::App& command, Options& options) {
  command.add_option("--device", options.device, "Part of an OpenCL device's name (default: the best one)");
  command
      .add_option("--cache-dir", options.cache_dir, "For programs and tuning (default: $XDG_CACHE_HOME/weft)")
      ->type_name("DIR");
}

void add_cpu_options(CLI::App& command, Options& options) {
  constexpr int most_threads = 1024;
  const auto resolve_auto = [](const std::string& text) {
    return text == "auto" ? std::to_string(available_threads()) : text;
  };
  command
      .add_option("--threads", options.threads,
                  "Threads of the cpu backend, or auto for all that can run (default: 1)")
      ->transform(resolve_auto)
      ->check(count_up_to(most_threads))
      ->type_name("N");
  command
      .add_option("--spin-time", options.spin_microseconds,
                  "How long an idle thread spins before it sleeps (default: 500)")
      ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""))
      ->type_name("MICROSECONDS");
  command.add_flag("--keep-denormals", options.keep_denormals,
                   "Do not take denormal floats as 0 on the cpu backend");
}

void add_backend_options(CLI::App& command, Options& options, const std::string& default_backends = "cpu") {
  command
      .add_option(
          "--backend", options.backends,
          "cpu, opencl, reference, or a list in order of preference (default: " + default_backends + ")")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"cpu", "opencl", "reference"}).description(""))
      ->type_name("LIST");
  command.add_flag("--fp16", options.fp16, "Compute float layers on half-precision tensors");
  command.add_flag("--dynamic-quantization", options.dynamic_quantization,
                   "Quantise float activations that meet 8-bit or 4-bit weights: faster, and less exact");
  add_cpu_options(command, options);
  add_device_options(command, options);
}

void add_input_options(CLI::App& command, Options& options) {
  command
      .add_option("--input", options.inputs,
                  "A .npy, JPEG or PNG file, once for each input (default: seeded values)")
      ->allow_extra_args(false)
      ->type_name("FILE");
  const auto set_range = [&options](const std::string& text) {
    PixelRange& range = options.input_range;
    const std::size_t comma = text.find(',');
    if (comma == std::string::npos || !parse_number(text.substr(0, comma), range.low) ||
        !parse_number(text.substr(comma + 1), range.high)) {
      throw CLI::ValidationError("--input-range", "found " + text + ", expected two numbers such as 0,255");
    }
  };
  command
      .add_option_function<std::string>("--input-range", set_range,
                                        "Black and white in a float image (default: -1,1)")
      ->type_name("LOW,HIGH");
}

void add_runs(CLI::App& command, Options& options, const std::string& meaning) {
  command.add_option("--runs", options.runs, meaning)
      ->check(count_up_to(std::numeric_limits<int>::max()))
      ->type_name("N");
}

void add_run(CLI::App& app, Options& options) {
  CLI::App& run =
      add_command(app, "run", "Run a model", "run model.tflite --input cat.jpg --labels labels.txt");
  add_model(run, options);
  add_input_options(run, options);
  run.add_option("--output-dir", options.output_dir, "Write output_N.npy for each output")->type_name("DIR");
  add_runs(run, options, "Repeat with the model's state kept, and report the last run");
  run.add_option("--labels", options.labels, "The classes' names, one a line (default: those in the model)")
      ->type_name("FILE");
  const auto check_png = [](const std::string& name) {
    return CLI::detail::to_lower(name).ends_with(".png")
               ? ""
               : "found " + name + ", expected a name that ends in .png";
  };
  run.add_option("--draw", options.draw, "Write the input image with the model's mask or boxes on it")
      ->check(check_png)
      ->type_name("FILE.png");
  run.add_option("--min-score", options.min_score,
                 "The least score of a box, or of a mask's foreground (default: 0.5)")
      ->check(CLI::Range(0.0, 1.0).description(""))
      ->type_name("SCORE");
  run.add_flag("--profile", options.profile, "Print where the time goes, by step, operator and layer");
  run.add_option("--trace", options.trace,
                 "Write a trace: for Perfetto if FILE ends in .json, else atrace text")
      ->type_name("FILE");
  add_backend_options(run, options);
}

void add_bench(CLI::App& app, Options& options) {
  CLI::App& bench = add_command(app, "bench", "Time a model, from host input to host output",
                                "bench model.tflite --threads 4 --runs 200 --json");
  add_model(bench, options);
  add_input_options(bench, options);
  add_runs(bench, options, "Timed runs, after a warm-up (default: as many as take a second)");
  bench.add_flag("--json", options.json, "Print one JSON object");
  add_backend_options(bench, options);
}

void add_inspect(CLI::App& app, Options& options) {
  CLI::App& inspect = add_command(app, "inspect", "Show a model's inputs, outputs, layers and memory",
                                  "inspect model.tflite --backend opencl,cpu --dot | dot -Tsvg > model.svg");
  add_model(inspect, options);
  inspect.add_flag("--dot", options.dot, "Print the optimised graph for Graphviz");
  CLI::Option* const registry = inspect.add_flag(
      "--registry", options.registry, "Print C++ that registers only the CPU kernels of this model");
  add_backend_options(inspect, options);
  registry->excludes("--dot", "--backend");
}

void add_tune(CLI::App& app, Options& options) {
  CLI::App& tune = add_command(app, "tune", "Find a model's fastest OpenCL kernels, for later runs to use",
                               "tune model.tflite --level rapid");
  add_model(tune, options);
  tune.add_option("--level", options.level, "How many kernels to try (default: normal)")
      ->check(CLI::IsMember({"rapid", "normal", "exhaustive"}));
  add_backend_options(tune, options, "opencl");
}

void add_check(CLI::App& app, Options& options) {
  CLI::App& check = add_command(
      app, "check", "Compare every kernel, or a model's layers, with the reference, and time them",
      "check > report.txt");
  add_model(check, options);
  check.get_option("MODEL")->required(false);
  add_input_options(check, options);
  add_backend_options(check, options, "all");
}

void add_summary(CLI::App& app, Options& options) {
  CLI::App& summary =
      add_command(app, "summary", "Print the timing summary of a trace", "summary run.json --per-execution");
  summary.add_option("TRACE", options.file, "Chrome trace JSON, atrace text or systrace HTML")
      ->required()
      ->type_name("");
  summary.add_flag("--total-times", options.total_times, "Include the lower layers in each layer's time");
  summary.add_flag("--per-execution", options.per_execution,
                   "Show execution alone, divided by the executions");
  summary.add_flag("--json", options.json, "Print a JSON array with an object for each table");
}

void add_commands(CLI::App& app, Options& options) {
  app.footer("Examples:\n  weft run model.tflite --input cat.jpg --labels labels.txt\n  weft bench --help");
  app.set_version_flag("--version", "weft " WEFT_VERSION);
  app.allow_windows_style_options(false);  // a path may start with a slash there too
  app.require_subcommand(0, 1);
  add_run(app, options);
  add_bench(app, options);
  add_inspect(app, options);
  add_device_options(
      add_command(app, "devices", "List the CPU's instruction set and the OpenCL devices", "devices"),
      options);
  add_tune(app, options);
  add_check(app, options);
  add_summary(app, options);
  add_backend_options(
      add_command(app, "demo", "Check and time a built-in network on each backend", "demo --threads 4"),
      options, "all");
}

std::string advise_on_flag(const CLI::App& app, const CLI::App& command, const std::string& word) {
  const std::string flag = word.substr(0, word.find('='));
  const std::string opening =
      (&command == &app ? "weft" : "weft " + command.get_name()) + " has no option " + flag;
  const auto takers =
      app.get_subcommands([&](const CLI::App* other) { return other->get_option_no_throw(flag) != nullptr; });
  if (!takers.empty()) return opening + "; it belongs after weft " + takers.front()->get_name();
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options())
    names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
  const std::string meant =
      nearest_name(flag.substr(std::min(flag.find_first_not_of('-'), flag.size())), names);
  return opening + (meant.empty() ? "" : "; did you mean --" + meant + "?");
}

std::string advise_on_command(const CLI::App& app, const std::string& word) {
  if (word.find('.') != std::string::npos)
    return "a command must come first; did you mean weft run " + word + "?";
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  const std::string meant = nearest_name(word, names);
  return "there is no command " + word + (meant.empty() ? "" : "; did you mean " + meant + "?");
}

/// What to say about the words that the grammar had no place for, if there are any.
std::string advise(const CLI::App& app) {
  std::vector<std::string> words = app.remaining(true);
  std::erase(words, "--");
  if (words.empty()) return "";
  const CLI::App& command = app.remaining().empty() ? *app.get_subcommands().front() : app;
  if (&command == &app && !words[0].starts_with('-')) return advise_on_command(app, words[0]);
  const auto flag =
      std::find_if(words.begin(), words.end(), [](const std::string& word) { return word.starts_with('-'); });
  if (flag != words.end()) return advise_on_flag(app, command, *flag);
  const std::string opening = "weft " + command.get_name() + " did not expect " + words[0];
  if (command.get_option_no_throw("--input") == nullptr) return opening;
  return opening + "; for an input's file, write --input " + words[0];
}

ExitStatus parse_and_execute(int count, char** arguments) {
  Options options;
  CLI::App app("Runs, times and inspects neural networks on the CPU and on OpenCL.", "weft");
  add_commands(app, options);
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    const std::string advice = error.get_exit_code() == 0 ? "" : advise(app);
    if (advice.empty()) return app.exit(error) == 0 ? success : bad_usage;
    std::fprintf(stderr, "%s\nRun with --help for more information.\n", advice.c_str());
    return bad_usage;
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return bad_usage;
  }
  options.command = app.get_subcommands().front()->get_name();
  execute(options);
  return success;
}

ExitStatus report_failures(int count, char** arguments) {
  try {
    return parse_and_execute(count, arguments);
  } catch (const std::bad_alloc&) {
    std::fputs("weft: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft: %s\n", error.what());
  }
  return failure;
}

}  // namespace
}  // namespace weft::cli

#if defined(_WIN32)

/// The narrow arguments of Windows have lost all letters outside its code page. The command works in UTF-8.
int wmain(int count, wchar_t** wide) {
  std::vector<std::string> texts;
  for (wchar_t* argument : std::span(wide, count)) texts.push_back(weft::detail::path_text(argument));
  std::vector<char*> arguments;
  for (std::string& text : texts) arguments.push_back(text.data());
  return weft::cli::report_failures(count, arguments.data());
}

#else

int main(int count, char** arguments) { return weft::cli::report_failures(count, arguments); }

#endif

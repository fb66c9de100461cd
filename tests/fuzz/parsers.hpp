#pragma once

// The small parsers, each with sound files to start from and a way to use what it has read.

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "profile/captures.hpp"
#include "support/temporary_folder.hpp"
#include "weft/detail/opencl/runtime/binary_store.hpp"
#include "weft/io/npy.hpp"
#include "weft/opencl/tuning_file.hpp"

namespace weft::test {

struct Parser {
  std::string_view name;
  std::vector<std::string> (*seeds)();
  /// Returns whether the file was taken. A broken promise is a `std::logic_error`.
  bool (*read)(const std::string& file);
};

inline void promise(bool kept, const char* what) {
  if (!kept) throw std::logic_error(what);
}

inline const std::filesystem::path& scratch_folder() {
  static const TemporaryFolder folder;
  return folder.path();
}

inline std::vector<std::string> npy_seeds() {
  std::vector<std::string> seeds;
  for (const DataType type : detail::data_types(detail::AllTypes{}))
    seeds.push_back(format_npy(AnyTensor(TensorInfo{type, {2, 1, 3}})));
  const auto changed = [](std::string file, std::string_view from, std::string_view to) {
    return file.replace(file.find(from), from.size(), to);
  };
  seeds.push_back(changed(seeds[0], "False", "True "));
  seeds.push_back(changed(format_npy(Tensor<std::int64_t>({4})), "<i8", ">f8"));
  return seeds;
}

inline bool read_npy(const std::string& file) {
  const std::string written = format_npy(parse_npy(file));
  promise(format_npy(parse_npy(written)) == written, "a tensor changed on its way through a file");
  return true;
}

inline std::vector<std::string> trace_seeds() {
  const std::string text = atrace_text(nnapi_run());
  const std::string processes = atrace_text({{0, "[NN_LA_PO]run"},
                                             {1, "[NN_LA_PWU]warm up"},
                                             {2, "[NN_LI_PC]prepareModel"},
                                             {3, "HIDL::IDevice::prepareModel::client"},
                                             {4, "HIDL::IDevice::prepareModel::server", 200},
                                             {5, "[SUB][NN_LD_PC]build", 200},
                                             {6, "", 200},
                                             {7, "", 200},
                                             {8},
                                             {9},
                                             {10},
                                             {11, "[NN_LA_PBM]benchmark"}});
  return {text, processes, format_trace(parse(text), TraceFormat::chrome),
          "<html><script class=\"trace-data\" type=\"application/text\">\n" + text + "</script></html>",
          R"([{"ph":"B","ts":1,"pid":1,"tid":1,"name":"[NN_LR_PC]a"},{"ph":"E","ts":2.5,"pid":1,"tid":1}])"};
}

inline bool read_trace_file(const std::string& file) {
  const Trace trace = parse(file);
  for (const TimingTable& table : summarize(trace).tables) {
    format_summary(table, {.total_times = true});
    format_summary_json(table, {.per_execution = true});
  }
  format_trace(trace, TraceFormat::chrome);
  format_trace(trace, TraceFormat::atrace);
  return true;
}

inline std::vector<std::string> tuning_seeds() {
  Tuning tuning;
  tuning.set("a device", "gemm 3x3", {"direct 4x4 by 4x16/1 depth 1", TuningLevel::normal, 12.5});
  tuning.set("another", "*", {"separate"});
  save_tuning(tuning, scratch_folder() / "seed.json");
  return {detail::read_file(scratch_folder() / "seed.json")};
}

inline bool read_tuning(const std::string& file) {
  const std::filesystem::path path = tuning_path(scratch_folder());
  detail::write_and_close(std::fopen(path.c_str(), "wb"), file);
  const Tuning tuning = load_tuning(path);
  save_tuning(tuning, path);
  promise(load_tuning(path).results().size() == tuning.results().size(), "saving lost a device");
  return true;
}

inline constexpr std::string_view cache_key = "a key\nof two lines";
inline constexpr std::string_view cached_binary = "\177ELF\n and so on";

inline std::filesystem::path cache_entry() {
  return scratch_folder() / (detail::fingerprint(cache_key) + ".bin");
}

inline std::vector<std::string> cache_seeds() {
  detail::BinaryStore(scratch_folder()).save(cache_key, cached_binary);
  return {detail::read_file(cache_entry())};
}

/// A fuzzer can learn a checksum from the comparison, so it may write a sound entry for another binary.
inline bool read_cache_entry(const std::string& file) {
  detail::write_and_close(std::fopen(cache_entry().c_str(), "wb"), file);
  const std::string binary = detail::BinaryStore(scratch_folder()).load(cache_key);
  if (binary.empty()) return false;
  std::filesystem::remove(cache_entry());
  detail::BinaryStore(scratch_folder()).save(cache_key, binary);
  promise(detail::read_file(cache_entry()) == file, "a damaged binary was taken");
  return true;
}

inline constexpr std::array<Parser, 4> parsers{{{"npy", npy_seeds, read_npy},
                                                {"trace", trace_seeds, read_trace_file},
                                                {"tuning", tuning_seeds, read_tuning},
                                                {"cache", cache_seeds, read_cache_entry}}};

/// A refusal with one of weft's errors is a right answer. Any other exception passes on.
inline bool takes(const Parser& parser, const std::string& file) {
  try {
    return parser.read(file);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace weft::test

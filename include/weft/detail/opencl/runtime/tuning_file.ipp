#pragma once

#include <nlohmann/json.hpp>

#include "weft/opencl/tuning_file.hpp"

namespace weft::inline v1 {

namespace detail {

inline constexpr std::string_view tuning_format = "weft-tuning";
inline constexpr int tuning_version = 1;

/// Reads the members of a tuning file, and names the file when one is not as it should be.
struct TuningReader {
  using Json = nlohmann::json;

  void expect(bool condition, std::string_view expected) const {
    require<FileError>(condition, name, " is not a valid tuning file: expected ", expected);
  }

  const Json& member(const Json& object, const char* key, bool (Json::*is_right)() const noexcept) const {
    expect(object.is_object() && object.contains(key) && (object[key].*is_right)(),
           text("a valid \"", key, '"'));
    return object[key];
  }

  Tuning::Result result(const Json& entry) const {
    const auto level = std::find(tuning_levels.begin(), tuning_levels.end(),
                                 member(entry, "level", &Json::is_string).get<std::string>());
    expect(level != tuning_levels.end(), text("a level among ", tuning_levels));
    return {member(entry, "variant", &Json::is_string).get<std::string>(),
            static_cast<TuningLevel>(level - tuning_levels.begin()),
            member(entry, "microseconds", &Json::is_number).get<double>()};
  }

  Tuning tuning(const Json& file) const {
    expect(!file.is_discarded(), "JSON");
    expect(member(file, "format", &Json::is_string).get<std::string>() == tuning_format,
           text("the format ", tuning_format));
    const Json& version = member(file, "version", &Json::is_number);
    expect(version == tuning_version, text("version ", tuning_version, ", found ", version.dump()));
    Tuning tuning;
    for (const auto& device : member(file, "devices", &Json::is_object).items()) {
      expect(device.value().is_object(), "an object for each device");
      for (const auto& problem : device.value().items())
        tuning.set(device.key(), problem.key(), result(problem.value()));
    }
    return tuning;
  }

  std::string name;
};

}  // namespace detail

WEFT_BODY std::filesystem::path tuning_path(const std::filesystem::path& cache_dir) {
  return cache_dir / "tuning.json";
}

WEFT_BODY Tuning load_tuning(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::status(path, ignored).type() == std::filesystem::file_type::not_found) return {};
  const std::string content = detail::read_file(path, limits().file_bytes);
  return detail::TuningReader{detail::path_text(path)}.tuning(nlohmann::json::parse(content, nullptr, false));
}

WEFT_BODY void save_tuning(const Tuning& tuning, const std::filesystem::path& path) {
  using Json = nlohmann::json;
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(path.parent_path(), reported_by_the_write);
  const detail::UpdateLock lock(path);
  Json devices = Json::object();
  for (const Tuning& source : {load_tuning(path), tuning}) {
    for (const auto& [device, problems] : source.results()) {
      for (const auto& [problem, result] : problems) {
        devices[device][problem] = {{"variant", result.variant},
                                    {"level", detail::tuning_levels[static_cast<std::size_t>(result.level)]},
                                    {"microseconds", result.microseconds}};
      }
    }
  }
  const Json file{
      {"format", detail::tuning_format}, {"version", detail::tuning_version}, {"devices", devices}};
  detail::write_file(path, file.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace weft::inline v1

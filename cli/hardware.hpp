#pragma once

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/watched_backend.hpp"
#include "weft/cpu/context.hpp"
#include "weft/detail/core/cache_folder.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/graph/backends/opencl.hpp"
#include "weft/graph/backends/reference.hpp"
#include "weft/opencl/context.hpp"
#include "weft/opencl/tuning_file.hpp"

namespace weft::cli {

/// Empty if neither the options nor the environment name one.
inline std::filesystem::path cache_folder(const Options& options) {
  return options.cache_dir.empty() ? detail::default_cache_folder() : utf8_path(options.cache_dir);
}

/// What `weft tune` has stored. Tuning only adds speed, so a run goes on without a damaged file.
inline Tuning stored_tuning(const Options& options) {
  try {
    return cache_folder(options).empty() ? Tuning{} : load_tuning(tuning_path(cache_folder(options)));
  } catch (const FileError& error) {
    warn(text(error.what(), "; running without it"));
    return {};
  }
}

inline CpuOptions cpu_options(const Options& options) {
  CpuOptions cpu{.threads = options.threads, .flush_denormals = !options.keep_denormals};
  if (options.spin_microseconds) cpu.spin_time = std::chrono::microseconds(*options.spin_microseconds);
  return cpu;
}

inline OpenCLOptions opencl_options(const Options& options, const std::optional<TunerOptions>& tuner) {
  return {.cache_dir = cache_folder(options),
          .device = options.device,
          .profiling = options.profile || !options.trace.empty(),
          .tuner = tuner ? *tuner : TunerOptions{.tuning = stored_tuning(options)}};
}

/// Opens the backends that the options name, in their order. On a machine with no OpenCL device, a list that
/// also names another backend goes on without OpenCL.
inline Backends open_backends(const Options& options, const std::optional<TunerOptions>& tuner = {},
                              const std::shared_ptr<LayerWatch>& watch = std::make_shared<LayerWatch>()) {
  const Span span(SpanLayer::runtime, SpanPhase::initialization, "open the backends");
  std::vector<std::string> names;
  for (const std::string& name : options.backends) {
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  if (names.empty()) names.emplace_back(Cpu::name);
  Backends backends;
  for (const std::string& name : names) {
    if (name == Cpu::name) {
      backends.push_back(backend(Cpu(cpu_options(options))));
    } else if (name == Reference::name) {
      backends.push_back(backend(Reference{}));
    } else if (names.size() > 1 && options.device.empty() && OpenCL::devices().empty()) {
      warn("OpenCL has no device; running without it");
    } else {
      const OpenCL gpu(opencl_options(options, tuner));
      backends.push_back(Progress::is_seen()
                             ? std::make_shared<WatchedBackend>(gpu, cache_folder(options), watch)
                             : backend(gpu));
    }
  }
  return backends;
}

}  // namespace weft::cli

#include "bindings/common/options.hpp"

#include <cstddef>
#include <memory>
#include <string_view>

#include "weft/cpu/context.hpp"
#include "weft/detail/core/cache_folder.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/graph/backends/reference.hpp"

#if WEFT_BINDINGS_OPENCL
#include "weft/graph/backends/opencl.hpp"
#include "weft/opencl/tuning_file.hpp"
#endif

namespace weft::inline v1::detail::bindings {
namespace {

#if WEFT_BINDINGS_OPENCL

bool has_opencl_device() { return !OpenCL::devices().empty(); }

std::shared_ptr<const Backend> open_opencl(const Options& options) {
  OpenCLOptions chosen{.cache_dir = options.cache_dir, .device = options.device};
  if (chosen.cache_dir.empty()) chosen.cache_dir = default_cache_folder();
  if (!chosen.cache_dir.empty()) chosen.tuner.tuning = load_tuning(tuning_path(chosen.cache_dir));
  return backend(OpenCL(chosen));
}

#else

bool has_opencl_device() { return false; }

std::shared_ptr<const Backend> open_opencl(const Options& /*options*/) {
  fail<Unsupported>("this weft was built without OpenCL, which needs OpenCL-CLHPP and nlohmann-json");
}

#endif

std::shared_ptr<const Backend> open_backend(std::string_view name, const Options& options) {
  if (name == Cpu::name) return backend(Cpu({.threads = options.threads}));
  if (name == Reference::name) return backend(Reference{});
  require(name == "opencl", "there is no backend named \"", name, "\", expected cpu, opencl or reference");
  return open_opencl(options);
}

}  // namespace

Backends open_backends(const Options& options) {
  const std::string_view list = options.backend;
  const bool opencl_is_optional = list.find(',') != std::string_view::npos && options.device.empty();
  Backends backends;
  for (std::size_t first = 0; first <= list.size();) {
    const std::string_view name = list.substr(first, list.find(',', first) - first);
    first += name.size() + 1;
    if (name == "opencl" && opencl_is_optional && !has_opencl_device()) continue;
    backends.push_back(open_backend(name, options));
  }
  return backends;
}

}  // namespace weft::inline v1::detail::bindings

#pragma once

#include <filesystem>
#include <string>

#include "weft/graph/backend.hpp"

namespace weft::inline v1::detail::bindings {

/// How to load a model. docs/python.md explains each field.
struct Options {
  std::string backend = "cpu";
  int threads = 1;
  std::string signature{};
  bool fp16 = false;
  bool dynamic_quantization = false;
  bool resizable = false;
  std::string device{};
  std::filesystem::path cache_dir{};
};

/// Opens the backends that the options list, in their order. On a machine with no OpenCL device, a list that
/// also names another backend goes on without OpenCL, as it does in the command.
Backends open_backends(const Options& options);

}  // namespace weft::inline v1::detail::bindings

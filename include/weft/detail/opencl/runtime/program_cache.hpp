#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/opencl/runtime/binary_store.hpp"
#include "weft/detail/opencl/runtime/kernel_source.hpp"
#include "weft/detail/opencl/runtime/ptx_assembler.hpp"
#include "weft/opencl/device.hpp"
#include "weft/profile/span.hpp"

namespace weft::inline v1::detail {

/// The programs of one context, each built at most once and kept on disk between processes. Thread-safe.
///
/// Some drivers finish compiling only when a kernel first runs. So a program built from source is saved
/// after that: a launch calls `mark_run`, and the next wait for the device calls `save`.
class ProgramCache {
 public:
  struct Program {
    std::mutex building;
    cl::Program handle;
    /// What the binary is to be saved under. Empty once there is nothing left to save.
    std::string unsaved_key;
    /// The message for a source that the compiler has rejected, and would reject again.
    std::string rejection;
    /// Whether the driver has taken a launch of it.
    std::atomic<bool> has_run{false};
  };

  /// Every program is built with these options, before its own defines.
  ProgramCache(cl::Context context, const OpenCLDevice& device, std::string options,
               const std::filesystem::path& folder);

  /// The program lives as long as the cache. A failed build raises its log.
  Program& get(const KernelSource& source, std::string_view defines);

  void mark_run(Program& program);

  /// Programs that have run and are not on disk yet, with their keys.
  using Unsaved = std::vector<std::pair<std::string, cl::Program>>;

  Unsaved take_unsaved();

  void save(const Unsaved& programs);

  int built() const { return built_; }
  int loaded() const { return loaded_; }

 private:
  Program& entry(std::string name);

  cl_int build(const cl::Program& program, const std::string& options) const;

  /// Sets the handle, or else the rejection.
  void from_source(Program& entry, std::string_view name, const std::string& code,
                   const std::string& options);

  /// A null program if the driver will not take the binary.
  cl::Program from_binary(const std::string& binary, const std::string& options);

  /// Empty if the driver gives none. A user's context may have several devices, with a binary each.
  std::string binary_of(const cl::Program& program) const;

  cl::Context context_;
  cl::Device device_;
  std::string identity_;
  std::string options_;
  BinaryStore store_;
  PtxAssembler assembler_;
  std::mutex mutex_;
  std::map<std::string, Program> programs_;
  Unsaved to_save_;
  std::atomic<int> built_{0};
  std::atomic<int> loaded_{0};
};

}  // namespace weft::inline v1::detail

#if WEFT_HEADER_ONLY
#include "weft/detail/opencl/runtime/program_cache.ipp"
#endif

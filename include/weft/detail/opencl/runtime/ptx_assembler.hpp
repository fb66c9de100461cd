#pragma once

#include <cstddef>
#include <cstdlib>
#include <future>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "weft/detail/core/compiler.hpp"

#if WEFT_POSIX
#include <dlfcn.h>
#endif

namespace weft::inline v1::detail {

/// What NVIDIA's driver gives as a program's binary is PTX, a text that takes 40 to 170 ms to compile again.
/// It also takes machine code, which loads at once but which only its CUDA library hands out. That library is
/// opened for the first PTX, and holds a context for as long as this object lives, since one takes most of a
/// second to make. Thread-safe.
class PtxAssembler {
 public:
  PtxAssembler() = default;
  PtxAssembler(const PtxAssembler&) = delete;
  PtxAssembler& operator=(const PtxAssembler&) = delete;

  ~PtxAssembler() {
    if (context_ != nullptr) call("cuDevicePrimaryCtxRelease_v2", first_device);
  }

  /// The machine code of PTX, from a thread of its own, so that several programs take the time of one. Any
  /// other binary comes back as it is, and so does PTX if anything fails.
  std::future<std::string> assemble(std::string binary) {
    constexpr std::string_view directive = "\n.target sm_";
    const std::size_t at = binary.find(directive);
    if (!binary.starts_with("//") || at == std::string::npos || !has_context())
      return std::async(std::launch::deferred, [same = std::move(binary)] { return same; });
    const auto target = static_cast<std::size_t>(std::atoi(&binary[at + directive.size()]));
    return std::async([this, target, code = std::move(binary)]() mutable {
      if (!call("cuCtxPushCurrent_v2", context_)) return code;
      link(code, target);
      void* popped = nullptr;
      call("cuCtxPopCurrent_v2", &popped);
      return code;
    });
  }

 private:
  /// The target is named for each program, so any device's context serves.
  static constexpr int first_device = 0;
  static constexpr int target_option = 9;  // CU_JIT_TARGET
  static constexpr int ptx_input = 1;      // CU_JIT_INPUT_PTX

  /// Whether the CUDA library has that function, and it succeeded.
  template <class... Arguments>
  static bool call([[maybe_unused]] const char* name, [[maybe_unused]] Arguments... arguments) {
#if WEFT_POSIX
    void* const function = library() != nullptr ? dlsym(library(), name) : nullptr;
    return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
#else
    return false;
#endif
  }

#if WEFT_POSIX
  static void* library() {
    static void* const handle = dlopen("libcuda.so.1", RTLD_LAZY);
    return handle;
  }
#endif

  bool has_context() {
    const std::scoped_lock lock(mutex_);
    return context_ != nullptr ||
           (call("cuInit", 0U) && call("cuDevicePrimaryCtxRetain", &context_, first_device));
  }

  static void link(std::string& binary, std::size_t target) {
    int option = target_option;
    void* state = nullptr;
    if (!call("cuLinkCreate_v2", 1U, &option, &target, &state)) return;
    char* code = nullptr;
    std::size_t size = 0;
    if (call("cuLinkAddData_v2", state, ptx_input, binary.data(), binary.size() + 1, "", 0U, nullptr,
             nullptr) &&
        call("cuLinkComplete", state, &code, &size))
      binary.assign(code, size);
    call("cuLinkDestroy", state);
  }

  std::mutex mutex_;
  void* context_ = nullptr;
};

}  // namespace weft::inline v1::detail

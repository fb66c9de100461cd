#pragma once

#include <array>

#include "weft/detail/core/paths.hpp"
#include "weft/detail/core/windows.hpp"

#if !defined(_WIN32)
#include <dlfcn.h>
#endif

namespace weft::inline v1::detail {

/// The OpenCL library: the one that WEFT_OPENCL_LIBRARY names, or else the system's. It stays loaded, because
/// drivers keep threads of their own.
class OpenCLLibrary {
 public:
  /// Null if the library lacks the function, or there is no library.
  static void* find(const char* name) {
    static const OpenCLLibrary library(path_in_environment("WEFT_OPENCL_LIBRARY"));
    return library.handle_ != nullptr ? library.address_of(name) : nullptr;
  }

 private:
#if defined(_WIN32)
  explicit OpenCLLibrary(const std::filesystem::path& chosen)
      : handle_(windows::LoadLibraryW(chosen.empty() ? L"OpenCL.dll" : chosen.c_str())) {}

  void* address_of(const char* name) const {
    return reinterpret_cast<void*>(windows::GetProcAddress(handle_, name));
  }

  HINSTANCE__* handle_;
#else
  /// Pixel phones and cars have their own names, and boards with a Mali often have only the driver itself.
  static constexpr std::array usual_names{
      "libOpenCL.so.1",     "libOpenCL.so",
      "libOpenCL-pixel.so", "libOpenCL-car.so",
      "libGLES_mali.so",    "libmali.so",
      "libPVROCL.so",       "/System/Library/Frameworks/OpenCL.framework/OpenCL"};

  explicit OpenCLLibrary(const std::filesystem::path& chosen) {
    if (!chosen.empty()) {
      handle_ = open(chosen.c_str());
    } else if (dlsym(RTLD_NEXT, "clGetPlatformIDs") != nullptr) {
      handle_ = RTLD_NEXT;  // the process has one already, as under a debugger that preloads its own
      return;
    } else {
      for (const char* name : usual_names) {
        if (handle_ == nullptr) handle_ = open(name);
      }
    }
    if (handle_ == nullptr) return;
    // A Pixel's library must be switched on, and then hands out its functions itself.
    if (const auto enable = function_in<void()>(handle_, "enableOpenCL")) enable();
    hand_out_ = function_in<void*(const char*)>(handle_, "loadOpenCLPointer");
  }

  template <class Function>
  static Function* function_in(void* library, const char* name) {
    return library != nullptr ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
  }

  /// Android keeps its vendor's libraries in a namespace of their own, which `dlopen` may not search.
  static void* open(const char* name) {
    if (void* const library = dlopen(name, RTLD_NOW)) return library;
    const auto open_vendors = function_in<void*(const char*, int)>(dlopen("libvndksupport.so", RTLD_NOW),
                                                                   "android_load_sphal_library");
    return open_vendors != nullptr ? open_vendors(name, RTLD_NOW) : nullptr;
  }

  void* address_of(const char* name) const {
    return hand_out_ != nullptr ? hand_out_(name) : dlsym(handle_, name);
  }

  void* handle_ = nullptr;
  void* (*hand_out_)(const char*) = nullptr;
#endif
};

}  // namespace weft::inline v1::detail

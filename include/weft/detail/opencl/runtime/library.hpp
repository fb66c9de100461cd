#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <initializer_list>

namespace weft::inline v1::detail {

/// The OpenCL library: the one that WEFT_OPENCL_LIBRARY names, or else one that the process has already, as
/// under a debugger that preloads its own, or else the system's. It is null if there is none. It stays
/// loaded, because drivers keep threads of their own.
inline void* opencl_library() {
  static void* const library = []() -> void* {
    if (const char* chosen = std::getenv("WEFT_OPENCL_LIBRARY")) return dlopen(chosen, RTLD_NOW);
    if (dlsym(RTLD_NEXT, "clGetPlatformIDs") != nullptr) return RTLD_NEXT;
    for (const char* name : {"libOpenCL.so.1", "libOpenCL.so", "libGLES_mali.so"}) {
      if (void* found = dlopen(name, RTLD_NOW)) return found;
    }
    return nullptr;
  }();
  return library;
}

/// Null if the library lacks it, or there is no library.
inline void* find_opencl_function(const char* name) {
  return opencl_library() != nullptr ? dlsym(opencl_library(), name) : nullptr;
}

}  // namespace weft::inline v1::detail

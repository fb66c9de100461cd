# Cross-compiles with Debian's g++-aarch64-linux-gnu, and runs the programs under qemu-user, whose
# processor the environment variable QEMU_CPU chooses. With -DCMAKE_CXX_COMPILER=clang++, clang compiles
# against that package's libraries.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
if(NOT CMAKE_CXX_COMPILER)
  set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
endif()
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)

# xsimd is header-only, but Debian files its package under the host's architecture.
set(xsimd_ROOT /usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu/cmake)
set(FlatBuffers_DIR ${CMAKE_CURRENT_LIST_DIR}/cross CACHE PATH "The folder of FlatBuffers' package file")

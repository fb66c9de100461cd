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
set(WEFT_HOST_HEADERS /usr/include CACHE PATH "The host's folder of headers")

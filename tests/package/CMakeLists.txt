# A user's project, which tests/package/run copies out of the checkout and builds.

cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C CXX)

set(flags_before "${CMAKE_CXX_FLAGS} ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_STANDARD}")
if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_COMMIT})
  FetchContent_MakeAvailable(weft)
elseif(CMAKE_DISABLE_FIND_PACKAGE_OpenCL)
  find_package(weft 0.2 REQUIRED COMPONENTS opencl_headers compiled)
else()
  # A project that asks for an earlier release finds this one.
  find_package(weft 0.1 REQUIRED COMPONENTS opencl tflite compiled c)
  add_executable(version_in_c EXCLUDE_FROM_ALL version_in_c.c)
  target_compile_definitions(version_in_c PRIVATE FOUND_VERSION="${weft_VERSION}")
  target_link_libraries(version_in_c PRIVATE weft::c)
endif()

if(NOT flags_before STREQUAL "${CMAKE_CXX_FLAGS} ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_STANDARD}")
  message(FATAL_ERROR "weft changed its user's flags")
endif()
if(TARGET weft-cli OR TARGET weft-test-support)
  message(FATAL_ERROR "weft added its own programs to its user's build")
endif()

if(CMAKE_DISABLE_FIND_PACKAGE_OpenCL)
  add_executable(loaded_opencl loaded_opencl.cpp)
  target_link_libraries(loaded_opencl PRIVATE weft::opencl_headers)
else()
  add_executable(first_steps first_steps.cpp)
  target_link_libraries(first_steps PRIVATE weft::weft weft::opencl weft::tflite)
endif()

add_executable(first_steps_compiled EXCLUDE_FROM_ALL first_steps.cpp)
target_link_libraries(first_steps_compiled PRIVATE weft::compiled)

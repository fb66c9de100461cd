# The INTERFACE targets that users link. They carry include paths and dependencies, and no compiler flags.

function(weft_add_library name)
  add_library(weft_${name} INTERFACE)
  add_library(weft::${name} ALIAS weft_${name})
  set_target_properties(weft_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(weft_${name} INTERFACE ${ARGN})
endfunction()

set(weft_how_to_install "These commands install all that weft can use.
  Debian, Ubuntu: apt install libxsimd-dev libflatbuffers-dev libprotozero-dev libzip-dev opencl-clhpp-headers nlohmann-json3-dev
  Homebrew: brew install xsimd flatbuffers protozero libzip opencl-clhpp-headers nlohmann-json")

if(NOT TARGET xsimd)
  find_package(xsimd QUIET)
endif()
if(NOT TARGET xsimd)
  message(FATAL_ERROR "weft needs xsimd, which is not in the system's folders or CMAKE_PREFIX_PATH. ${weft_how_to_install}")
endif()
find_package(Threads REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)

weft_add_library(weft xsimd Threads::Threads)
target_compile_features(weft_weft INTERFACE cxx_std_20)
target_include_directories(weft_weft INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# weft::opencl_headers is for a program that includes <weft/opencl/loader.hpp>, and so needs no library.
if(WEFT_OPENCL AND weft_can_use_opencl_headers)
  weft_add_library(opencl_headers weft::weft OpenCL::HeadersCpp nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
elseif(WEFT_OPENCL)
  message(STATUS "weft::opencl_headers is not defined: it needs OpenCL's headers, OpenCL-CLHPP and nlohmann-json")
endif()

if(WEFT_OPENCL AND weft_can_use_opencl)
  weft_add_library(opencl weft::opencl_headers OpenCL::OpenCL)
elseif(WEFT_OPENCL)
  message(STATUS "weft::opencl is not defined: it needs weft::opencl_headers and an OpenCL library")
endif()

if(WEFT_TFLITE AND weft_can_use_tflite)
  weft_add_library(tflite weft::weft flatbuffers::flatbuffers)
elseif(WEFT_TFLITE)
  message(STATUS "weft::tflite is not defined: it needs FlatBuffers")
endif()

if(WEFT_ONNX AND weft_can_use_onnx)
  weft_add_library(onnx weft::weft weft::protozero)
elseif(WEFT_ONNX)
  message(STATUS "weft::onnx is not defined: it needs protozero")
endif()

if(TARGET weft::tflite AND TARGET weft::onnx AND NOT WEFT_LIBZIP)
  weft_add_library(model weft::tflite weft::onnx)
  target_compile_definitions(weft_model INTERFACE WEFT_NO_LIBZIP)
elseif(TARGET weft::tflite AND TARGET weft::onnx AND weft_can_use_model)
  weft_add_library(model weft::tflite weft::onnx weft::libzip)
elseif(TARGET weft::tflite)
  message(STATUS "weft::model is not defined: it needs weft::onnx and libzip")
endif()

# Looks for the libraries' dependencies, both in weft's build and in find_package(weft). Sets
# weft_can_use_opencl_headers, weft_can_use_opencl, weft_can_use_tflite, weft_can_use_onnx and weft_can_use_model.
# The caller has found xsimd.

# Debian's xsimd links xtl without defining it, though only an option that is off needs it.
get_target_property(weft_xsimd_links xsimd INTERFACE_LINK_LIBRARIES)
if(weft_xsimd_links STREQUAL "xtl" AND NOT TARGET xtl)
  set_target_properties(xsimd PROPERTIES INTERFACE_LINK_LIBRARIES "")
endif()

find_package(OpenCL QUIET)
find_package(OpenCLHeaders QUIET)
find_package(OpenCLHeadersCpp QUIET)
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3 QUIET)
endif()
set(weft_can_use_opencl_headers FALSE)
set(weft_can_use_opencl FALSE)
if(OpenCLHeaders_FOUND AND OpenCLHeadersCpp_FOUND AND TARGET nlohmann_json::nlohmann_json)
  set(weft_can_use_opencl_headers TRUE)
  set(weft_can_use_opencl ${OpenCL_FOUND})
endif()

find_package(FlatBuffers QUIET NAMES FlatBuffers Flatbuffers)
set(weft_can_use_tflite ${FlatBuffers_FOUND})

# protozero is only headers, and has no package file.
find_path(WEFT_PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp)
set(weft_can_use_onnx FALSE)
if(WEFT_PROTOZERO_INCLUDE_DIR)
  set(weft_can_use_onnx TRUE)
  if(NOT TARGET weft::protozero)
    add_library(weft::protozero INTERFACE IMPORTED GLOBAL)
    set_target_properties(weft::protozero PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ${WEFT_PROTOZERO_INCLUDE_DIR})
  endif()
endif()

# Debian's package file for libzip fails unless its tools are installed too, so the library is found by name.
find_path(WEFT_LIBZIP_INCLUDE_DIR zip.h)
find_library(WEFT_LIBZIP_LIBRARY zip)
if(WEFT_LIBZIP_INCLUDE_DIR AND WEFT_LIBZIP_LIBRARY AND NOT TARGET weft::libzip)
  add_library(weft::libzip UNKNOWN IMPORTED GLOBAL)
  set_target_properties(weft::libzip PROPERTIES
    IMPORTED_LOCATION ${WEFT_LIBZIP_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${WEFT_LIBZIP_INCLUDE_DIR})
endif()
set(weft_can_use_model FALSE)
if(weft_can_use_tflite AND weft_can_use_onnx AND (TARGET weft::libzip OR EXISTS ${CMAKE_CURRENT_LIST_DIR}/no-libzip))
  set(weft_can_use_model TRUE)
endif()

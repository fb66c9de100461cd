# find_package(weft [COMPONENTS opencl tflite]) defines weft::weft, and weft::opencl and weft::tflite
# wherever their dependencies are found.

include(CMakeFindDependencyMacro)
if(NOT TARGET xsimd)
  find_dependency(xsimd)
endif()
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/weft-target.cmake)

find_package(OpenCL QUIET)
find_package(OpenCLHeaders QUIET)
find_package(OpenCLHeadersCpp QUIET)
find_package(nlohmann_json 3 QUIET)
if(OpenCL_FOUND AND OpenCLHeadersCpp_FOUND AND nlohmann_json_FOUND)
  include(${CMAKE_CURRENT_LIST_DIR}/opencl-target.cmake OPTIONAL)
endif()

find_package(FlatBuffers QUIET NAMES FlatBuffers Flatbuffers)
if(FlatBuffers_FOUND)
  include(${CMAKE_CURRENT_LIST_DIR}/tflite-target.cmake OPTIONAL)
endif()

foreach(weft_component IN LISTS weft_FIND_COMPONENTS)
  if(TARGET weft::${weft_component})
    set(weft_${weft_component}_FOUND TRUE)
  elseif(weft_FIND_REQUIRED_${weft_component})
    set(weft_FOUND FALSE)
    set(weft_NOT_FOUND_MESSAGE "There is no component '${weft_component}'. 'opencl' needs OpenCL, OpenCL-CLHPP \
and nlohmann-json, and 'tflite' needs FlatBuffers, both here and where weft was installed from.")
  endif()
endforeach()

# find_package(weft [COMPONENTS opencl_headers opencl tflite compiled]) defines weft::weft, and the other libraries
# wherever they were installed and their dependencies are found.

include(CMakeFindDependencyMacro)
if(NOT TARGET xsimd)
  find_dependency(xsimd)
endif()
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)

include(${CMAKE_CURRENT_LIST_DIR}/weft-target.cmake)
foreach(weft_component opencl_headers opencl tflite)
  if(weft_can_use_${weft_component})
    include(${CMAKE_CURRENT_LIST_DIR}/${weft_component}-target.cmake OPTIONAL)
  endif()
endforeach()
# The compiled library links weft::opencl_headers if it was built with OpenCL.
if(TARGET weft::opencl_headers OR NOT EXISTS ${CMAKE_CURRENT_LIST_DIR}/opencl_headers-target.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/compiled-target.cmake OPTIONAL)
endif()

foreach(weft_component IN LISTS weft_FIND_COMPONENTS)
  if(TARGET weft::${weft_component})
    set(weft_${weft_component}_FOUND TRUE)
  elseif(weft_FIND_REQUIRED_${weft_component})
    set(weft_FOUND FALSE)
    set(weft_NOT_FOUND_MESSAGE "There is no component '${weft_component}'. 'opencl_headers' needs OpenCL-CLHPP \
and nlohmann-json, 'opencl' an OpenCL library too, and 'tflite' FlatBuffers, both here and where weft was \
installed from. 'compiled' needs an installation that was made with WEFT_BUILD_COMPILED.")
  endif()
endforeach()

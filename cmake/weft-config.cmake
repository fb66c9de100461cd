# find_package(weft [COMPONENTS opencl_headers opencl tflite onnx model compiled c]) defines weft::weft, and the other libraries
# wherever they were installed and their dependencies are found.

# weft::c needs no dependency, so a project that asks for it alone gets it alone.
include(${CMAKE_CURRENT_LIST_DIR}/c-target.cmake OPTIONAL)
if(TARGET weft::c AND weft_FIND_COMPONENTS STREQUAL "c")
  set(weft_c_FOUND TRUE)
  return()
endif()

include(CMakeFindDependencyMacro)
if(NOT TARGET xsimd)
  find_dependency(xsimd)
endif()
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)

include(${CMAKE_CURRENT_LIST_DIR}/weft-target.cmake)
foreach(weft_component opencl_headers opencl tflite onnx model)
  if(weft_can_use_${weft_component})
    include(${CMAKE_CURRENT_LIST_DIR}/${weft_component}-target.cmake OPTIONAL)
  endif()
endforeach()
# The compiled library links these two if it was built with them.
set(weft_can_use_compiled TRUE)
foreach(weft_component opencl_headers model)
  if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/${weft_component}-target.cmake AND NOT TARGET weft::${weft_component})
    set(weft_can_use_compiled FALSE)
  endif()
endforeach()
if(weft_can_use_compiled)
  include(${CMAKE_CURRENT_LIST_DIR}/compiled-target.cmake OPTIONAL)
endif()

foreach(weft_component IN LISTS weft_FIND_COMPONENTS)
  if(TARGET weft::${weft_component})
    set(weft_${weft_component}_FOUND TRUE)
  elseif(weft_FIND_REQUIRED_${weft_component})
    set(weft_FOUND FALSE)
    set(weft_NOT_FOUND_MESSAGE "There is no component '${weft_component}'. 'opencl_headers' needs OpenCL-CLHPP \
and nlohmann-json, 'opencl' an OpenCL library too, 'tflite' FlatBuffers, 'onnx' protozero, and 'model' those two and libzip, \
both here and where weft was \
installed from. 'compiled' needs an installation that was made with WEFT_BUILD_COMPILED, and 'c' with WEFT_BUILD_C.")
  endif()
endforeach()

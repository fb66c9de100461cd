# The C library and the Python module: each is a thin layer over `common`, with weft::compiled linked in.

if(NOT TARGET weft::model)
  message(FATAL_ERROR "weft's bindings need FlatBuffers and protozero, and libzip unless WEFT_LIBZIP is off. ${weft_how_to_install}")
endif()

function(weft_configure_binding target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_SCAN_FOR_MODULES OFF)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE ${weft_warnings} $<$<NOT:$<CONFIG:Debug,Sanitized>>:-O2>)
  endif()
endfunction()

add_library(weft_bindings STATIC EXCLUDE_FROM_ALL common/model.cpp common/options.cpp)
weft_configure_binding(weft_bindings)
target_compile_definitions(weft_bindings PRIVATE WEFT_BINDINGS_OPENCL=$<TARGET_EXISTS:weft::opencl_headers>)
target_link_libraries(weft_bindings PUBLIC weft::compiled)

if(WEFT_BUILD_C)
  add_subdirectory(c)
endif()
if(WEFT_BUILD_PYTHON)
  add_subdirectory(python)
endif()

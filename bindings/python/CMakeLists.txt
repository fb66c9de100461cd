# The extension is the package's own `__init__`, so `import weft` runs no Python code.

if(WEFT_PYTHON)
  set(Python_EXECUTABLE ${WEFT_PYTHON})
endif()
find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "weft's module needs Python 3.10 or later with its headers, which on Debian are python3-dev.")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(weft_python NOMINSIZE NB_SUPPRESS_WARNINGS module.cpp)
weft_configure_binding(weft_python)
target_link_libraries(weft_python PRIVATE weft_bindings)
set_target_properties(weft_python PROPERTIES OUTPUT_NAME __init__ LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/weft)
# Another module may hold its own weft, or the real OpenCL functions for which weft has forwarders.
target_link_options(weft_python PRIVATE $<$<PLATFORM_ID:Linux,Android>:LINKER:--exclude-libs,ALL>)

if(SKBUILD)
  install(TARGETS weft_python LIBRARY DESTINATION weft)
endif()

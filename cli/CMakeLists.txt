if(NOT TARGET weft::opencl_headers OR NOT TARGET weft::model)
  if(WEFT_BUILD_COMMAND OR WEFT_BUILD_BENCHMARKS)
    message(FATAL_ERROR "The command and the benchmarks need weft::opencl_headers and weft::model. "
                        "For the library alone, pass -DWEFT_BUILD_COMMAND=OFF.")
  endif()
  return()
endif()

# The examples read photographs as the command does.
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
add_library(weft-image STATIC EXCLUDE_FROM_ALL picture.cpp)
weft_configure_program(weft-image -O1)
target_include_directories(weft-image PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)
target_include_directories(weft-image SYSTEM PRIVATE ${STB_INCLUDE_DIR})

if(WEFT_BUILD_COMMAND)
  find_package(CLI11 REQUIRED)
  add_executable(weft-cli main.cpp commands.cpp)
  weft_configure_program(weft-cli -O1)
  # Parsing one command line takes no time, and optimising the parser takes long.
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
  set_target_properties(weft-cli PROPERTIES OUTPUT_NAME weft RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_compile_definitions(weft-cli PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
  target_link_libraries(weft-cli PRIVATE weft-image CLI11::CLI11)
  target_link_options(weft-cli PRIVATE $<$<BOOL:${MINGW}>:-municode>)
endif()

# One CTest test for each *_test.cpp and *_test.py, labelled with its top folder. Each folder is a program that
# links weft::compiled, so the kernels are optimised and the tests themselves need not be.

find_package(Catch2 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
set(WEFT_PYTHON "" CACHE FILEPATH "A Python with cmake/requirements.txt installed, for the *_test.py")
option(WEFT_SLOW_TESTS "Also run the test cases that Catch2 hides, and those that download models" OFF)
set(shared_dir ${PROJECT_SOURCE_DIR}/../shared)

add_library(weft-test-main STATIC support/main.cpp)
target_compile_features(weft-test-main PUBLIC cxx_std_20)
target_compile_options(weft-test-main PRIVATE ${weft_warnings} -O0)
target_include_directories(weft-test-main PUBLIC .)
target_link_libraries(weft-test-main PUBLIC Catch2::Catch2)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(weft-test-support STATIC ${sources})
weft_configure_program(weft-test-support -O0)
target_compile_definitions(weft-test-support PUBLIC
  WEFT_TEST_OPENCL=$<TARGET_EXISTS:weft::opencl> WEFT_SHARED_DIR="${shared_dir}")
target_link_libraries(weft-test-support PUBLIC weft-test-main Eigen3::Eigen $<TARGET_NAME_IF_EXISTS:weft::opencl>)
target_precompile_headers(weft-test-support PRIVATE support/precompiled.hpp)
# These make and compare every element of every test.
set_source_files_properties(support/compare.cpp support/random.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>
  SKIP_PRECOMPILE_HEADERS ON)

function(weft_name_test source)
  string(REGEX REPLACE "_test\\.(cpp|py)$" "" name ${source})
  string(REGEX MATCH "^[^/]+" folder ${name})
  set(name ${name} PARENT_SCOPE)
  set(folder ${folder} PARENT_SCOPE)
endfunction()

# Makes the program test-FOLDER of the test files in a folder.
function(weft_add_test_program folder)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*_test.cpp)
  add_executable(test-${folder} ${sources})
  foreach(source IN LISTS sources)
    weft_name_test(${source})
    cmake_path(GET source STEM file)
    add_test(NAME ${name}
      COMMAND test-${folder} --filenames-as-tags "[#${file}]$<$<NOT:$<BOOL:${WEFT_SLOW_TESTS}>>:~[.]>")
    set_tests_properties(${name} PROPERTIES LABELS ${folder} FAIL_REGULAR_EXPRESSION "No tests ran")
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders fast_math)
if(NOT TARGET weft::opencl)
  list(REMOVE_ITEM folders opencl fuzz docs released)
endif()
if(NOT TARGET weft::opencl OR NOT TARGET weft::model)
  list(REMOVE_ITEM folders graph io fuzz released)
endif()
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(REMOVE_ITEM folders cpu)  # these fork, and set the threads' cores
endif()
if(NOT TARGET weft::tflite)
  list(REMOVE_ITEM folders models)
endif()
if(NOT TARGET weft::c)
  list(REMOVE_ITEM folders bindings)
endif()
foreach(folder IN LISTS folders)
  weft_add_test_program(${folder})
  weft_configure_program(test-${folder} -O0)
  target_precompile_headers(test-${folder} REUSE_FROM weft-test-support)
  target_link_libraries(test-${folder} PRIVATE weft-test-support)
endforeach()
if(TARGET weft::c)
  target_link_libraries(test-bindings PRIVATE weft::c)
  target_compile_options(test-bindings PRIVATE -Wno-missing-field-initializers)  # a C struct has no defaults
endif()

# The user's flags reach the kernels only if they are compiled from the headers.
weft_add_test_program(fast_math)
target_compile_options(test-fast_math PRIVATE ${weft_warnings} -O2 -ffast-math)
target_link_libraries(test-fast_math PRIVATE weft::weft weft-test-main)

# Each release's examples, from the headers alone as their users built them.
if(released IN_LIST folders)
  file(GLOB sources CONFIGURE_DEPENDS ${shared_dir}/released/*/examples/*.cpp)
  foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/(.*)/examples/(.*)\\.cpp" "\\1-\\2" name ${source})
    add_executable(released-${name} ${source})
    target_compile_options(released-${name} PRIVATE ${weft_warnings} -O0)
    target_link_libraries(released-${name} PRIVATE weft::opencl)
    add_test(NAME released/${name} COMMAND released-${name})
    set_tests_properties(released/${name} PROPERTIES LABELS released)
  endforeach()
endif()

if(WEFT_PYTHON AND TARGET weft-cli)
  add_library(mock-driver MODULE opencl/mock_driver.cpp)
  target_compile_features(mock-driver PRIVATE cxx_std_20)
  target_compile_options(mock-driver PRIVATE ${weft_warnings} -O0)
  target_link_libraries(mock-driver PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
  target_link_options(mock-driver PRIVATE LINKER:--no-as-needed)  # it reaches the real library only through dlsym
  add_executable(replay io/replay.cpp)
  weft_configure_program(replay -O0)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
  if(NOT WEFT_SLOW_TESTS)
    list(REMOVE_ITEM sources examples/smollm2_test.py io/onnx_models_test.py)
  endif()
  if(NOT WEFT_BUILD_PYTHON)
    list(FILTER sources EXCLUDE REGEX "^bindings/")
  endif()
  foreach(source IN LISTS sources)
    weft_name_test(${source})
    add_test(NAME ${name}.py COMMAND ${WEFT_PYTHON} -m pytest tests/${source} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name}.py PROPERTIES LABELS ${folder}
      ENVIRONMENT "WEFT_COMMAND=$<TARGET_FILE:weft-cli>;WEFT_REPLAY=$<TARGET_FILE:replay>;WEFT_LIBRARY=$<TARGET_FILE:weft_compiled>;\
PYTHONPATH=${PROJECT_BINARY_DIR}/bindings/python;WEFT_MOCK_DRIVER=$<TARGET_FILE:mock-driver>;WEFT_SLOW_TESTS=$<BOOL:${WEFT_SLOW_TESTS}>")
  endforeach()
endif()

# One program for each *_bench.cpp, all built by the target weft-benchmarks.

find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(weft-bench-support STATIC EXCLUDE_FROM_ALL ${sources})
weft_configure_program(weft-bench-support -O2)
target_include_directories(weft-bench-support PUBLIC .)
target_compile_definitions(weft-bench-support PUBLIC WEFT_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
target_link_libraries(weft-bench-support PUBLIC weft::opencl benchmark::benchmark_main Eigen3::Eigen)

add_custom_target(weft-benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  weft_configure_program(${name} -O2)
  target_link_libraries(${name} PRIVATE weft-bench-support)
  add_dependencies(weft-benchmarks ${name})
endforeach()

add_executable(weft_runner EXCLUDE_FROM_ALL peers/weft_runner.cpp)
weft_configure_program(weft_runner -O2)
target_link_libraries(weft_runner PRIVATE weft-bench-support)
add_dependencies(weft-benchmarks weft_runner)

add_executable(cores_runner EXCLUDE_FROM_ALL cores_runner.cpp)
weft_configure_program(cores_runner -O2)
target_link_libraries(cores_runner PRIVATE weft::model)
add_dependencies(weft-benchmarks cores_runner)

add_executable(accuracy_runner EXCLUDE_FROM_ALL accuracy_runner.cpp)
weft_configure_program(accuracy_runner -O2)
target_link_libraries(accuracy_runner PRIVATE weft::opencl)
add_dependencies(weft-benchmarks accuracy_runner)

add_executable(compare_maps EXCLUDE_FROM_ALL peers/compare_maps.cpp)
weft_configure_program(compare_maps -O2)
# g++ 12 warns about the deliberately undefined vectors in its own AVX-512 intrinsics.
set_source_files_properties(peers/compare_maps.cpp peers/eigen_product.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-w")
target_include_directories(compare_maps PRIVATE .)
target_link_libraries(compare_maps PRIVATE Eigen3::Eigen)

add_library(image_library MODULE EXCLUDE_FROM_ALL peers/image_library.cpp)
weft_configure_program(image_library -O2)

find_library(WEFT_ONEDNN dnnl)
if(WEFT_ONEDNN)
  add_executable(compare_layers EXCLUDE_FROM_ALL peers/compare_layers.cpp peers/eigen_product.cpp)
  weft_configure_program(compare_layers -O2)
  target_include_directories(compare_layers PRIVATE .)
  target_link_libraries(compare_layers PRIVATE ${WEFT_ONEDNN} Eigen3::Eigen)
endif()

add_executable(gpu_runner EXCLUDE_FROM_ALL peers/gpu_runner.cpp)
weft_configure_program(gpu_runner -O2)
target_include_directories(gpu_runner PRIVATE . ../examples)
target_link_libraries(gpu_runner PRIVATE weft::opencl weft::model)

find_library(WEFT_CLBLAST clblast)
if(WEFT_CLBLAST)
  add_executable(compare_clblast EXCLUDE_FROM_ALL peers/compare_clblast.cpp)
  weft_configure_program(compare_clblast -O2)
  target_include_directories(compare_clblast PRIVATE . ../examples)
  target_link_libraries(compare_clblast PRIVATE weft::opencl ${WEFT_CLBLAST})
endif()

# weft::compiled: the headers' bodies, built once. Its units come in groups that share flags and a precompiled
# header. Code on which a run spends its time is optimised as users' code is, and the rest for a quick build.

add_library(weft_compiled STATIC)
add_library(weft::compiled ALIAS weft_compiled)
set_target_properties(weft_compiled PROPERTIES EXPORT_NAME compiled OUTPUT_NAME weft LINKER_LANGUAGE CXX)
if(NOT WEFT_BUILD_COMPILED)
  set_target_properties(weft_compiled PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

set(definitions WEFT_COMPILED $<$<BOOL:${WEFT_GENERIC_TARGET}>:WEFT_GENERIC_TARGET>)
target_compile_definitions(weft_compiled PUBLIC ${definitions})
target_link_libraries(weft_compiled PUBLIC weft::weft $<TARGET_NAME_IF_EXISTS:weft::opencl_headers>)
# Each function has a section of its own, so this drops the kernels that a program does not name.
target_link_options(weft_compiled INTERFACE $<IF:$<PLATFORM_ID:Darwin,iOS>,LINKER:-dead_strip,LINKER:--gc-sections>)

function(weft_add_units group)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LEVEL;SHARES" "SOURCES;DEFINES;LINKS;PRECOMPILE")
  set(target weft_compiled_${group})
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON CXX_SCAN_FOR_MODULES OFF)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE ${definitions} ${arg_DEFINES})
  target_link_libraries(${target} PRIVATE weft::weft ${arg_LINKS})
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections -fno-semantic-interposition
    ${weft_warnings} $<$<NOT:$<CONFIG:Debug,Sanitized>>:${arg_LEVEL}>)
  if(arg_SHARES)
    target_precompile_headers(${target} REUSE_FROM weft_compiled_${arg_SHARES})
  elseif(arg_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE ${arg_PRECOMPILE})
  endif()
  target_sources(weft_compiled PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

file(GLOB families CONFIGURE_DEPENDS cpu/*.cpp)
weft_add_units(cpu LEVEL -O2 SOURCES ${families} DEFINES WEFT_KERNEL_UNIT
  PRECOMPILE <weft/ops.hpp> <weft/cpu/context.hpp> <weft/detail/cpu/targets/vectors.hpp>)

# The compiler says which targets there are, as it does for the headers.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" WEFT_IS_X86)
check_cxx_symbol_exists(__aarch64__ "" WEFT_IS_ARM)
if(WEFT_IS_X86)
  set(targets sse2 avx2 avx512)
elseif(WEFT_IS_ARM)
  set(targets neon)
endif()
if(WEFT_GENERIC_TARGET OR NOT targets)
  list(APPEND targets generic)
endif()
file(GLOB micro_kernels CONFIGURE_DEPENDS cpu/targets/*.cpp)
foreach(target IN LISTS targets)
  weft_add_units(${target} LEVEL -O2 SOURCES ${micro_kernels} DEFINES WEFT_KERNEL_UNIT WEFT_TARGET=${target} SHARES cpu)
endforeach()

weft_add_units(hot LEVEL -O2 SOURCES operator.cpp graph/runtime.cpp PRECOMPILE <weft/graph.hpp> <filesystem>)
weft_add_units(cold LEVEL -O1 SHARES hot
  SOURCES rules.cpp reference.cpp io.cpp graph/backends.cpp graph/graph.cpp graph/passes.cpp)
if(TARGET nlohmann_json::nlohmann_json)
  weft_add_units(profile LEVEL -O1 SHARES hot SOURCES profile.cpp LINKS nlohmann_json::nlohmann_json)
endif()
if(TARGET weft::tflite)
  weft_add_units(tflite LEVEL -O1 SHARES hot SOURCES import/tflite.cpp LINKS weft::tflite)
endif()
if(TARGET weft::opencl_headers)
  file(GLOB units CONFIGURE_DEPENDS opencl/*.cpp opencl/host/*.cpp)
  weft_add_units(opencl LEVEL -O1 SOURCES ${units} LINKS weft::opencl_headers PRECOMPILE <weft/opencl.hpp>)
endif()

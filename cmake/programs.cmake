# What weft's own programs share: the command, the examples, the tests and the benchmarks.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(weft_warnings -Wall -Wextra -Wpedantic $<$<BOOL:${WEFT_WERROR}>:-Werror>)

find_package(nlohmann_json 3 REQUIRED)

# Gives a target the project's warnings, and its optimisation level in a release build: -O2, as users
# compile, where speed is measured, and -O1 where compile time matters more.
function(weft_configure_program target level)
  target_link_libraries(${target} PRIVATE weft::compiled nlohmann_json::nlohmann_json)
  target_compile_options(${target} PRIVATE ${weft_warnings} $<$<CONFIG:Release>:${level}>)
endfunction()

# weft::c holds all of the library that it needs, so its users need no C++ and none of weft's dependencies.

add_library(weft_c SHARED c_api.cpp)
add_library(weft::c ALIAS weft_c)
weft_configure_binding(weft_c)
target_link_libraries(weft_c PRIVATE weft_bindings)
set_target_properties(weft_c PROPERTIES EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_definitions(weft_c PRIVATE WEFT_BUILDING_C_API)
target_include_directories(weft_c INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(APPLE)
  target_link_options(weft_c PRIVATE LINKER:-exported_symbol,_weft_*)
elseif(NOT WIN32)
  target_link_options(weft_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

if(WEFT_INSTALL)
  install(TARGETS weft_c EXPORT c-target)
  install(EXPORT c-target NAMESPACE weft:: DESTINATION ${CMAKE_INSTALL_DATADIR}/cmake/weft)
  # The file's paths start from its own folder, so an installation can move.
  file(RELATIVE_PATH weft_pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(weft.pc.in weft.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/weft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

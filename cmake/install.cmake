# `cmake --install` and `cpack`. Each library has its own export file, so that an installed weft works on
# a machine that lacks the dependencies of the others.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/weft)

install(DIRECTORY include/weft TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
foreach(name weft opencl_headers opencl tflite onnx model)
  if(TARGET weft_${name})
    install(TARGETS weft_${name} EXPORT ${name}-target)
    install(EXPORT ${name}-target NAMESPACE weft:: DESTINATION ${package_dir})
  endif()
endforeach()
if(WEFT_BUILD_COMPILED)
  install(TARGETS weft_compiled EXPORT compiled-target)
  install(EXPORT compiled-target NAMESPACE weft:: DESTINATION ${package_dir})
endif()
if(NOT WEFT_LIBZIP)  # this empty file tells find_package that weft::model does without it
  file(TOUCH ${PROJECT_BINARY_DIR}/no-libzip)
  install(FILES ${PROJECT_BINARY_DIR}/no-libzip DESTINATION ${package_dir})
endif()
if(TARGET weft-cli)
  install(TARGETS weft-cli)
endif()

write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/weft-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/weft-config-version.cmake
        DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_BINARY_DIR}/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()

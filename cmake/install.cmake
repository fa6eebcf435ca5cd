# The installed tree refers to itself only by relative paths, so it can be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weft)

install(TARGETS weft weftc weft-fdtd weft-rigid weft-effects weft-render weft-formats weft-cli EXPORT weft-targets)
if(TARGET weft-mpi)
  install(TARGETS weft-mpi EXPORT weft-targets)
endif()
install(DIRECTORY include/weft TYPE INCLUDE)
install(PROGRAMS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${WEFT_WGPU_FILE_NAME} TYPE LIB)
install(DIRECTORY ${PROJECT_BINARY_DIR}/wgpu DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/weft)

install(EXPORT weft-targets NAMESPACE weft:: DESTINATION ${package_dir})
configure_package_config_file(cmake/weft-config.cmake.in weft-config.cmake INSTALL_DESTINATION ${package_dir}
                              PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/weft-config.cmake ${PROJECT_BINARY_DIR}/weft-config-version.cmake
              cmake/weft_add_kernels.cmake DESTINATION ${package_dir})

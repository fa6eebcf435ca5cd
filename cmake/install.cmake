# The installed tree refers to itself only by relative paths, so it can be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weft)

foreach(target weft weftc weft-fdtd weft-rigid weft-deformable weft-effects weft-render weft-formats
               weft-window weft-cli weft-mpi)
  if(TARGET ${target})
    install(TARGETS ${target} EXPORT weft-targets)
  endif()
endforeach()
if(TARGET weft-viewer)
  install(TARGETS weft-viewer DESTINATION ${CMAKE_INSTALL_LIBDIR})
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

install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE NOTICES.md README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

# weft_install_notices(<folder> [COMPONENT <name>]): the licences of what is compiled into Weft.
function(weft_install_notices folder)
  foreach(package fonts-dejavu-core libcli11-dev libeigen3-dev libfmt-dev libimgui-dev libtomlplusplus-dev nlohmann-json3-dev)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${folder} RENAME ${package} OPTIONAL ${ARGN})
  endforeach()
endfunction()
weft_install_notices(${CMAKE_INSTALL_DOCDIR}/notices)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The Weft authors")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # weftc reads Clang's own headers and the C++ library's, and wgpu-native loads Vulkan by itself.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-19-dev, g++, libvulkan1")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, mesa-vulkan-drivers, libgl1, libimgui-dev")
  include(CPack)
endif()

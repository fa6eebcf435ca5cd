# Finds wgpu-native, which `./run` puts in .deps/wgpu, and offers it as weft::wgpu.

set(WEFT_WGPU_DIR ${PROJECT_SOURCE_DIR}/.deps/wgpu CACHE PATH "The folder with wgpu-native 27.0.4.0: include/ and lib/")
if((SKBUILD OR NOT PROJECT_IS_TOP_LEVEL) AND NOT EXISTS ${WEFT_WGPU_DIR} AND NOT WEFT_WGPU_LIBRARY)
  # Inside another project, or under pip, nobody has run `./run setup`.
  execute_process(COMMAND bash -ec [[source "$0" && need_wgpu]] ${PROJECT_SOURCE_DIR}/tools/dependencies.sh
                  WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
  set(WEFT_WGPU_DIR ${PROJECT_BINARY_DIR}/.deps/wgpu)
endif()
find_library(WEFT_WGPU_LIBRARY wgpu_native HINTS ${WEFT_WGPU_DIR}/lib)
find_path(WEFT_WGPU_HEADERS wgpu.h HINTS ${WEFT_WGPU_DIR}/include PATH_SUFFIXES webgpu)
if(NOT WEFT_WGPU_LIBRARY OR NOT WEFT_WGPU_HEADERS)
  message(FATAL_ERROR "wgpu-native 27.0.4.0 is not in ${WEFT_WGPU_DIR}. Run `./run setup`, or set WEFT_WGPU_DIR.")
endif()

# The library and its headers are copied, so that nothing beside them gets on our include path or run path.
get_filename_component(WEFT_WGPU_FILE_NAME ${WEFT_WGPU_LIBRARY} NAME)
configure_file(${WEFT_WGPU_LIBRARY} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${WEFT_WGPU_FILE_NAME} COPYONLY)
foreach(header webgpu.h wgpu.h)
  configure_file(${WEFT_WGPU_HEADERS}/${header} ${PROJECT_BINARY_DIR}/wgpu/webgpu/${header} COPYONLY)
endforeach()

add_library(weft::wgpu SHARED IMPORTED GLOBAL)
set_target_properties(weft::wgpu PROPERTIES
  IMPORTED_LOCATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${WEFT_WGPU_FILE_NAME}
  IMPORTED_NO_SONAME ON
  INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}/wgpu;${PROJECT_BINARY_DIR}/wgpu/webgpu")

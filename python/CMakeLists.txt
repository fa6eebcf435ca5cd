# The package `weft`. In a build folder it is python/weft, whose files are links. pip installs the component `python`.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/weft)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(weft-python STABLE_ABI NB_STATIC NB_DOMAIN weft NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(weft-python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                      INSTALL_RPATH ${WEFT_OWN_FOLDER}/lib)
target_compile_definitions(weft-python PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft-python PRIVATE weft::formats fmt::fmt ${CMAKE_DL_LIBS})
# With an RPATH in place of a RUNPATH, the interpreter's own is searched too. Conda's has a newer libstdc++ than the
# system's, which the packages that are imported later need.
target_link_options(weft-python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--disable-new-dtags>)
weft_own_target(weft-python)
if(TARGET weft-python-lint)
  target_include_directories(weft-python-lint SYSTEM PRIVATE ${NB_DIR}/include ${Python_INCLUDE_DIRS})
endif()

set(generated)
foreach(module fdtd rigid deformable effects)
  list(APPEND generated ${package}/_${module}_parts.py ${package}/_${module}_parts.pyi)
endforeach()
file(GLOB generator CONFIGURE_DEPENDS tools/*.py)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/tools/write_parts.py $<TARGET_FILE:weft-cli> ${package}
  DEPENDS ${generator} weft-cli weft-formats
  COMMENT "Writing Python's classes from the key tables"
  VERBATIM)
add_custom_target(weft-python-package ALL DEPENDS ${generated} weft-python weftc)

file(GLOB modules CONFIGURE_DEPENDS weft/*.py weft/*.pyi weft/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(entry IN LISTS modules ITEMS ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib ${PROJECT_SOURCE_DIR}/include)
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS weft-python DESTINATION . COMPONENT python)
  install(FILES ${modules} ${generated} DESTINATION . COMPONENT python)
  install(TARGETS weft weft-fdtd weft-rigid weft-deformable weft-effects weft-render weft-formats weft-window weft-viewer
          DESTINATION lib
          COMPONENT python)
  install(TARGETS weft-cli weftc DESTINATION bin COMPONENT python)
  install(PROGRAMS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${WEFT_WGPU_FILE_NAME} DESTINATION lib COMPONENT python)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/weft DESTINATION include COMPONENT python)
  weft_install_notices(notices COMPONENT python)
  cmake_path(SET nanobind_package NORMALIZE ${nanobind_ROOT}/..)
  file(GLOB nanobind_licence ${nanobind_package}/../nanobind-*.dist-info/licenses/LICENSE)
  install(FILES ${nanobind_licence} DESTINATION notices RENAME nanobind COMPONENT python)
endif()

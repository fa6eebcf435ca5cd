find_package(glfw3 REQUIRED)

# Only `weft view` loads this, so the command also starts on a machine that has no libraries for windows.
add_library(weft-viewer MODULE viewer.cpp window.cpp)
target_link_libraries(weft-viewer PRIVATE weft::formats fmt::fmt glfw)
set_target_properties(weft-viewer PROPERTIES INSTALL_RPATH ${WEFT_OWN_FOLDER})
weft_own_target(weft-viewer)

add_executable(weft-cli launch.cpp main.cpp progress_bar.cpp signals.cpp)
add_dependencies(weft-cli weft-viewer)
target_compile_definitions(weft-cli PRIVATE WEFT_VERSION="${PROJECT_VERSION}"
                           WEFT_VIEWER="$<TARGET_FILE_NAME:weft-viewer>")
target_link_libraries(weft-cli PRIVATE weft::formats CLI11::CLI11 fmt::fmt ${CMAKE_DL_LIBS})
if(TARGET weft::mpi)
  target_link_libraries(weft-cli PRIVATE weft::mpi)
  target_compile_definitions(weft-cli PRIVATE WEFT_HAS_MPI)
endif()
file(RELATIVE_PATH libraries /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR})
set_target_properties(weft-cli PROPERTIES OUTPUT_NAME weft EXPORT_NAME cli INSTALL_RPATH ${WEFT_OWN_FOLDER}/${libraries})
weft_own_target(weft-cli)

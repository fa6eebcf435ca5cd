find_package(glfw3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft-cli ${sources})
target_compile_definitions(weft-cli PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft-cli PRIVATE weft::formats CLI11::CLI11 fmt::fmt glfw)
file(RELATIVE_PATH libraries /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR})
set_target_properties(weft-cli PROPERTIES OUTPUT_NAME weft EXPORT_NAME cli INSTALL_RPATH ${WEFT_OWN_FOLDER}/${libraries})
weft_own_target(weft-cli)

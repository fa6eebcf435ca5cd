find_package(glfw3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(imgui REQUIRED imgui)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
weft_add_module(window ${sources})
# A program's own calls of Dear ImGui must reach the same version as the window's.
target_include_directories(weft-window SYSTEM PUBLIC ${imgui_INCLUDE_DIRS})
target_link_libraries(weft-window PUBLIC weft::formats ${imgui_LINK_LIBRARIES} PRIVATE CLI11::CLI11 glfw ${CMAKE_DL_LIBS})
weft_add_kernels(weft-window window_kernels.hpp)

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(PkgConfig REQUIRED)
pkg_check_modules(qhull REQUIRED IMPORTED_TARGET qhull_r)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_kernels.hpp)
weft_add_module(rigid ${sources})
target_link_libraries(weft-rigid PUBLIC weft::weft PRIVATE Eigen3::Eigen PkgConfig::qhull)
weft_add_kernels(weft-rigid ${kernels})

find_package(Eigen3 REQUIRED NO_MODULE)
find_library(WEFT_CLIPPER polyclipping REQUIRED)
find_path(WEFT_SPECTRA_FOLDER Spectra/GenEigsSolver.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_kernels.hpp)
weft_add_module(fdtd ${sources})
target_link_libraries(weft-fdtd PUBLIC weft::weft PRIVATE Boost::boost Eigen3::Eigen)
target_include_directories(weft-fdtd SYSTEM PRIVATE ${WEFT_SPECTRA_FOLDER})
# These take long to compile and seldom change.
set_source_files_properties(modes/eigensolver.cpp sources/spectral_currents.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(modes/eigensolver.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-use-after-free>)
weft_add_kernels(weft-fdtd ${kernels})
target_link_libraries(weft-fdtd PRIVATE ${WEFT_CLIPPER})
# Wide vectors are passed only to functions that are always inlined, so their calling convention does not matter.
target_compile_options(weft-fdtd PRIVATE -Wno-psabi)

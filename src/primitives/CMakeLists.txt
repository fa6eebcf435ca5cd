file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft-primitives OBJECT ${sources})
target_link_libraries(weft-primitives PRIVATE fmt::fmt)
weft_own_target(weft-primitives)
weft_add_kernels(weft-primitives bucket_kernels.hpp histogram_kernels.hpp host_sort_kernels.hpp index_kernels.hpp
                 scan_kernels.hpp sort_count_kernels.hpp sort_staged_kernels.hpp)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft-primitives OBJECT ${sources})
target_link_libraries(weft-primitives PRIVATE fmt::fmt)
weft_own_target(weft-primitives)
weft_add_kernels(weft-primitives bucket_kernels.hpp histogram_kernels.hpp host_sort_kernels.hpp index_kernels.hpp
                 merge_kernels.hpp scan_kernels.hpp segment_mark_kernels.hpp sort_count_kernels.hpp
                 sort_scatter_kernels.hpp top_k_kernels.hpp unique_kernels.hpp)

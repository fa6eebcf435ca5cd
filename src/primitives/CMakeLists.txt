file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(kernels bucket_kernels.hpp histogram_kernels.hpp host_sort_kernels.hpp index_kernels.hpp scan_kernels.hpp
            segment_mark_kernels.hpp sort_count_kernels.hpp sort_staged_kernels.hpp sort_word_kernels.hpp)
if(WEFT_WITH_ALL_PRIMITIVES OR WEFT_WITH_MOTION)
  list(APPEND kernels merge_kernels.hpp top_k_kernels.hpp unique_kernels.hpp wide_scan_kernels.hpp)
else()
  list(FILTER sources EXCLUDE REGEX "/(merge|top_k|unique|wide_scan)[.]cpp$")
endif()

add_library(weft-primitives OBJECT ${sources})
target_link_libraries(weft-primitives PRIVATE fmt::fmt)
weft_own_target(weft-primitives)
weft_add_kernels(weft-primitives ${kernels})

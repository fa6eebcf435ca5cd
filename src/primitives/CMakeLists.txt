file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft-primitives OBJECT ${sources})
target_link_libraries(weft-primitives PRIVATE fmt::fmt)
target_precompile_headers(weft-primitives PRIVATE <algorithm> <cmath> <deque> <functional> <map> <memory> <mutex> <ranges>
                          <span> <string> <unordered_map> <variant> <vector> <fmt/format.h>)
weft_own_target(weft-primitives)
weft_add_kernels(weft-primitives bucket_kernels.hpp histogram_kernels.hpp host_sort_kernels.hpp index_kernels.hpp
                 scan_kernels.hpp sort_count_kernels.hpp sort_scatter_kernels.hpp)

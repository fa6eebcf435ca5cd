file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(weft-runtime OBJECT ${sources})
target_link_libraries(weft-runtime PRIVATE fmt::fmt Boost::context weft::wgpu)
weft_precompile(weft-runtime <algorithm> <cmath> <deque> <functional> <map> <memory> <mutex> <ranges> <set>
                <span> <string> <unordered_map> <variant> <vector> <fmt/format.h>)
weft_own_target(weft-runtime)
weft_add_kernels(weft-runtime grid_kernels.hpp transfer_kernels.hpp graphics/graphics_kernels.hpp)

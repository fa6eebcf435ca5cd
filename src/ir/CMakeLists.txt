file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(weft-ir OBJECT ${sources})
target_link_libraries(weft-ir PRIVATE fmt::fmt)
target_precompile_headers(weft-ir PRIVATE <algorithm> <functional> <map> <memory> <set> <span> <string> <unordered_map>
                          <unordered_set> <vector> <fmt/format.h>)
weft_own_target(weft-ir)

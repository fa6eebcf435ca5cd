# Clang's own CMake package insists on tools that weftc does not need, so the two libraries are found directly.
set(WEFT_LLVM_DIR "" CACHE PATH "The prefix of LLVM and Clang 19, if it is not in a usual place")
find_path(WEFT_LLVM_PREFIX include/clang/AST/ASTContext.h REQUIRED NO_DEFAULT_PATH
          PATHS ${WEFT_LLVM_DIR} /usr/lib/llvm-19 /usr/lib64/llvm19 /usr/lib/llvm19 /opt/homebrew/opt/llvm@19
                /usr/local/opt/llvm@19)
find_library(WEFT_CLANG_LIBRARY clang-cpp REQUIRED NO_DEFAULT_PATH PATHS ${WEFT_LLVM_PREFIX} PATH_SUFFIXES lib lib64)
find_library(WEFT_LLVM_LIBRARY LLVM REQUIRED NO_DEFAULT_PATH PATHS ${WEFT_LLVM_PREFIX} PATH_SUFFIXES lib lib64)
find_path(WEFT_CLANG_RESOURCES include/stddef.h REQUIRED NO_DEFAULT_PATH PATHS ${WEFT_LLVM_PREFIX}/lib/clang/19)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(weftc ${sources})
add_executable(weft::weftc ALIAS weftc)
target_include_directories(weftc SYSTEM PRIVATE ${WEFT_LLVM_PREFIX}/include)
target_link_libraries(weftc PRIVATE weft-base weft-ir fmt::fmt nlohmann_json::nlohmann_json CLI11::CLI11
                      ${WEFT_CLANG_LIBRARY} ${WEFT_LLVM_LIBRARY})
file(RELATIVE_PATH include_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
target_compile_definitions(weftc PRIVATE
  WEFT_VERSION="${PROJECT_VERSION}"
  WEFT_CLANG_DRIVER="${WEFT_LLVM_PREFIX}/bin/clang++"
  WEFT_CLANG_RESOURCES="${WEFT_CLANG_RESOURCES}"
  WEFT_INCLUDE_FROM_BIN="${include_from_bin}"
  WEFT_SOURCE_INCLUDE="${PROJECT_SOURCE_DIR}/include")

# weftc writes this file beside each TypeScript module.
set(runtime ${PROJECT_SOURCE_DIR}/web/src/weft_runtime.ts)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${runtime})
file(READ ${runtime} runtime_text)
file(CONFIGURE OUTPUT typescript_runtime.weft.hpp CONTENT [[R"weft(@runtime_text@)weft"]] @ONLY)
target_include_directories(weftc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(weftc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# weftc spends its time inside Clang, so optimising its own code would only slow the build.
target_compile_options(weftc PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)
weft_precompile(weftc clang.hpp)
weft_own_target(weftc)

find_package(GTest REQUIRED)

# Where the tests leave every shader that they run, for Tint to judge, and the language cases, for Dawn to run.
set(dumped_wgsl ${CMAKE_CURRENT_BINARY_DIR}/dumped_wgsl)
set(exported_cases ${CMAKE_CURRENT_BINARY_DIR}/exported_cases)

add_library(weft-test-support OBJECT support/devices.cpp)
target_link_libraries(weft-test-support PUBLIC weft::weft GTest::gmock GTest::gtest_main)
target_include_directories(weft-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(weft-test-support PUBLIC $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)
target_precompile_headers(weft-test-support PRIVATE <gmock/gmock.h> <algorithm> <cmath> <numeric> <random> <ranges>)
weft_own_target(weft-test-support)

# weft_add_test(<name> <folder>): a program of the folder's sources and kernel headers.
function(weft_add_test name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*_kernels.hpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fPIC>)
  target_link_libraries(${name} PRIVATE weft-test-support)
  target_precompile_headers(${name} REUSE_FROM weft-test-support)
  weft_own_target(${name})
  if(kernels)
    weft_add_kernels(${name} ${kernels} ${ARGN})
  endif()
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT WEFT_DUMP_WGSL=${dumped_wgsl}
                       FIXTURES_REQUIRED no_old_wgsl FIXTURES_SETUP wgsl)
endfunction()

add_test(NAME clear-dumped-wgsl COMMAND ${CMAKE_COMMAND} -E rm -rf ${dumped_wgsl})
set_tests_properties(clear-dumped-wgsl PROPERTIES FIXTURES_SETUP no_old_wgsl)

weft_add_test(weft-language-tests weftc/language WGSL_DIR ${exported_cases})

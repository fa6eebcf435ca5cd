find_package(GIF REQUIRED)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Where the tests leave every shader that they run, for Tint and NVRTC to judge, and the language cases, for Dawn to run.
set(dumped_wgsl ${CMAKE_CURRENT_BINARY_DIR}/dumped_wgsl)
set(dumped_cuda ${CMAKE_CURRENT_BINARY_DIR}/dumped_cuda)
set(exported_cases ${CMAKE_CURRENT_BINARY_DIR}/exported_cases)

# Each test validates the IR around every pass, also in weftc and in the command. The call is deferred to the end of
# this file, where all tests are known.
function(weft_validate_ir_in_tests)
  get_directory_property(tests TESTS)
  set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT WEFT_VALIDATE_IR=1)
endfunction()
cmake_language(DEFER CALL weft_validate_ir_in_tests)

add_library(weft-test-support OBJECT support/devices.cpp support/main.cpp support/selection.cpp)
target_link_libraries(weft-test-support PUBLIC weft::weft GTest::gmock GTest::gtest)
target_include_directories(weft-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(weft-test-support PUBLIC $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)
target_precompile_headers(weft-test-support PRIVATE <gmock/gmock.h> <algorithm> <cmath> <numeric> <random> <ranges>)
weft_own_target(weft-test-support)

# weft_add_test(<name> <folder>): a program of the folder's sources and kernel headers.
function(weft_add_test name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*_kernels.hpp)
  add_executable(${name} ${sources})
  # The shared precompiled header needs the same flag as it was made with: -fPIC, not -fPIE.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fPIC>)
  target_link_libraries(${name} PRIVATE weft-test-support)
  target_precompile_headers(${name} REUSE_FROM weft-test-support)
  weft_own_target(${name})
  if(kernels)
    weft_add_kernels(${name} ${kernels} ${ARGN})
  endif()
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "WEFT_DUMP_WGSL=${dumped_wgsl};WEFT_DUMP_CUDA=${dumped_cuda}"
                       FIXTURES_REQUIRED no_old_wgsl FIXTURES_SETUP wgsl)
endfunction()

add_test(NAME clear-dumped-wgsl COMMAND ${CMAKE_COMMAND} -E rm -rf ${dumped_wgsl} ${dumped_cuda})
set_tests_properties(clear-dumped-wgsl PROPERTIES FIXTURES_SETUP no_old_wgsl)

weft_add_test(weft-language-tests weftc/language WGSL_DIR ${exported_cases})
weft_add_test(weft-compiler-tests weftc/devices)
weft_add_test(weft-wide-tests weftc/wide OPTIONS --always-wide)
target_compile_options(weft-wide-tests PRIVATE -DWEFT_WIDE_KERNELS=1)
weft_add_test(weft-ir-tests ir)
weft_add_test(weft-primitives-tests primitives)
weft_add_test(weft-runtime-tests runtime)
weft_add_test(weft-graphics-tests graphics)
weft_add_test(weft-fdtd-tests fdtd)
target_link_libraries(weft-fdtd-tests PRIVATE weft::fdtd)
weft_add_test(weft-rigid-tests rigid)
target_include_directories(weft-rigid-tests PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(weft-rigid-tests PRIVATE weft::rigid)
weft_add_test(weft-deformable-tests deformable)
target_link_libraries(weft-deformable-tests PRIVATE weft::deformable)
target_compile_definitions(weft-deformable-tests PRIVATE WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
weft_add_test(weft-effects-tests effects)
target_link_libraries(weft-effects-tests PRIVATE weft::effects weft::deformable)
weft_add_test(weft-render-tests render)
target_link_libraries(weft-render-tests PRIVATE weft::render)
weft_add_test(weft-window-tests window)
target_link_libraries(weft-window-tests PRIVATE weft::window)
weft_add_test(weft-formats-tests formats)
set(WEFT_GPRMAX_CASES ${PROJECT_SOURCE_DIR}/../shared/cases/gprmax CACHE PATH
    "The folder with two of gprMax's test models and their references; without it, their test is skipped")
set(WEFT_GLTF_CASES ${PROJECT_SOURCE_DIR}/../shared/cases/gltf CACHE PATH
    "The folder with three of the glTF physics drafts' samples; without it, their tests are skipped")
target_compile_definitions(weft-formats-tests PRIVATE WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           WEFT_GPRMAX_CASES="${WEFT_GPRMAX_CASES}" WEFT_GLTF_CASES="${WEFT_GLTF_CASES}")
target_link_libraries(weft-formats-tests PRIVATE weft::formats fmt::fmt GIF::GIF nlohmann_json::nlohmann_json)
target_link_libraries(weft-runtime-tests PRIVATE weft::wgpu)
target_link_libraries(weft-graphics-tests PRIVATE weft::wgpu)
target_link_libraries(weft-ir-tests PRIVATE fmt::fmt)
target_link_libraries(weft-primitives-tests PRIVATE rapidcheck)

# Its two headers clash on purpose, so each needs a translation unit of its own.
add_executable(weft-same-name-tests runtime/same_name/first.cpp runtime/same_name/second.cpp)
target_link_libraries(weft-same-name-tests PRIVATE weft-test-support)
weft_own_target(weft-same-name-tests)
set_target_properties(weft-same-name-tests PROPERTIES UNITY_BUILD OFF)
if(TARGET weft-same-name-tests-lint)
  set_target_properties(weft-same-name-tests-lint PROPERTIES UNITY_BUILD_BATCH_SIZE 1)
endif()
weft_add_kernels(weft-same-name-tests runtime/same_name/first.hpp runtime/same_name/second.hpp)
add_test(NAME weft-same-name-tests COMMAND weft-same-name-tests --gtest_brief=1)

add_executable(weft-selection-sample support/selection_sample.cpp)
target_link_libraries(weft-selection-sample PRIVATE weft-test-support)
weft_own_target(weft-selection-sample)
add_test(NAME test-selection COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/support/selection.sh
                                     $<TARGET_FILE:weft-selection-sample> $<TARGET_FILE:weft-ir-tests>)

add_subdirectory(fuzz)

include(docs/blocks.cmake)
set(manual_blocks ${CMAKE_CURRENT_BINARY_DIR}/manual_blocks)
weft_extract_blocks(${manual_blocks})
weft_add_test(weft-manual-tests docs)
target_include_directories(weft-manual-tests PRIVATE ${manual_blocks})
target_link_libraries(weft-manual-tests PRIVATE weft::window weft::wgpu)
add_test(NAME manual COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/manual.sh ${PROJECT_BINARY_DIR} ${manual_blocks})

# lavapipe takes its subgroup size from the width of its vectors.
foreach(width 128 512)
  add_test(NAME lavapipe-${width}-bits COMMAND weft-primitives-tests --gtest_brief=1 --gtest_filter=*EverySubgroupSize*)
  set_tests_properties(lavapipe-${width}-bits PROPERTIES
                       ENVIRONMENT "LP_NATIVE_VECTOR_WIDTH=${width};WEFT_TEST_DEVICES=software")
endforeach()

add_test(NAME weftc-refusals COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/weftc/refusals.sh $<TARGET_FILE:weftc>)
add_test(NAME weftc-outputs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/weftc/outputs.sh $<TARGET_FILE:weftc>)
# An optimised build does not validate what weftc makes of these, so they are compiled again.
file(GLOB language_cases CONFIGURE_DEPENDS weftc/language/*_kernels.hpp)
foreach(header IN LISTS language_cases)
  cmake_path(GET header STEM stem)
  add_test(NAME weftc-validates-${stem} COMMAND weftc ${header} -- -I${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
add_test(NAME random-kernels COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/weftc/random_kernels.sh ${PROJECT_BINARY_DIR} 1 20
                                     checked software)
add_test(NAME command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/command.sh $<TARGET_FILE:weft-cli>)
add_test(NAME schema COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/schema_test.py $<TARGET_FILE:weft-cli>)
if(WEFT_BUILD_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest --quiet WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers/layers_test.py)
add_test(NAME long-runs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/long_runs.sh $<TARGET_FILE:weft-cli>
                                $<$<TARGET_EXISTS:weft::mpi>:${MPIEXEC_EXECUTABLE}>)
# Ranks wait for each other in every step, so beside a busy test each step would take a slice of the scheduler's time.
set_tests_properties(long-runs PROPERTIES PROCESSORS 2)
add_executable(weft-launch-tests cli/launch_test.cpp ${PROJECT_SOURCE_DIR}/src/cli/launch.cpp)
target_link_libraries(weft-launch-tests PRIVATE weft-test-support fmt::fmt)
weft_own_target(weft-launch-tests)
add_test(NAME weft-launch-tests COMMAND weft-launch-tests --gtest_brief=1)
add_test(NAME view COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/view.sh $<TARGET_FILE:weft-cli>
                           ${CMAKE_CURRENT_BINARY_DIR}/screenshots)
add_executable(weft-window-probe window/probe.cpp)
target_link_libraries(weft-window-probe PRIVATE weft::window)
weft_own_target(weft-window-probe)
add_test(NAME window COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/window/display.sh $<TARGET_FILE:weft-window-probe>)
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/outside_project.sh ${PROJECT_BINARY_DIR})

set(WEFT_DAWN_DRIVER ${PROJECT_SOURCE_DIR}/.deps/lavapipe/share/vulkan/icd.d CACHE PATH
    "The folder with the manifest of a Vulkan driver that Dawn accepts")
add_test(NAME tint COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/dawn/validate.mjs ${dumped_wgsl} ${exported_cases})
add_test(NAME dawn COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/dawn/run_cases.mjs ${exported_cases})
set_tests_properties(tint PROPERTIES FIXTURES_REQUIRED wgsl)
set_tests_properties(dawn PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT VK_DRIVER_FILES=${WEFT_DAWN_DRIVER})

find_program(WEFT_CHROMIUM chromium)
add_test(NAME web COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/web/package.sh $<TARGET_FILE:weftc>
                          ${CMAKE_CURRENT_BINARY_DIR}/screenshots/cloud.png $<$<BOOL:${WEFT_CHROMIUM}>:${WEFT_CHROMIUM}>)
set_tests_properties(web PROPERTIES ENVIRONMENT VK_DRIVER_FILES=${WEFT_DAWN_DRIVER})

add_executable(weft-nvrtc-check nvrtc/compile_folder.cpp)
target_link_libraries(weft-nvrtc-check PRIVATE weft::weft Threads::Threads)
weft_own_target(weft-nvrtc-check)
add_test(NAME nvrtc COMMAND weft-nvrtc-check ${dumped_cuda} --Ofast-compile=max)
set_tests_properties(nvrtc PROPERTIES FIXTURES_REQUIRED wgsl PROCESSORS 2)
if(EXISTS ${PROJECT_SOURCE_DIR}/.deps/nvrtc)
  set_tests_properties(nvrtc PROPERTIES ENVIRONMENT WEFT_NVRTC_DIR=${PROJECT_SOURCE_DIR}/.deps/nvrtc/lib)
endif()

add_test(NAME packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/packages.sh ${PROJECT_BINARY_DIR})
set_tests_properties(manual package packages PROPERTIES RESOURCE_LOCK install_manifest)

# weft_expect_output(<example> <regular expression>)
function(weft_expect_output program pattern)
  add_test(NAME example-${program} COMMAND ${program})
  set_tests_properties(example-${program} PROPERTIES ENVIRONMENT WEFT_DEVICE=host PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()

if(WEFT_BUILD_EXAMPLES)
  weft_expect_output(coating "100 nm reflects 1\\.2[0-9]*%.*The best is 100 nm")
  weft_expect_output(fluid "After 1 s the water's centre is at .0\\.[4-6][0-9]*, 0\\.0[4-7]")
  weft_expect_output(planet "50 crates have landed, and the moon is (19\\.9|20\\.0)")
  add_test(NAME example-lander COMMAND lander --frames 60 --size 64x36 --out ${CMAKE_CURRENT_BINARY_DIR}/lander.png)
  set_tests_properties(example-lander PROPERTIES ENVIRONMENT WEFT_DEVICE=host)
  add_test(NAME example-pictures COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/window/pictures.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                                         ${CMAKE_CURRENT_BINARY_DIR}/screenshots)
  set_tests_properties(example-pictures PROPERTIES ENVIRONMENT "WEFT_DUMP_WGSL=${dumped_wgsl};WEFT_DUMP_CUDA=${dumped_cuda}"
                       FIXTURES_REQUIRED no_old_wgsl FIXTURES_SETUP wgsl)
endif()

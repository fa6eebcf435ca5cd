# Every build compiles the targets, so that they keep up with the readers.
add_library(weft-fuzz-targets OBJECT main.cpp checkpoint_target.cpp deformable_target.cpp file_targets.cpp
            layout_target.cpp library_targets.cpp material_targets.cpp)
target_include_directories(weft-fuzz-targets PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(weft-fuzz-targets PUBLIC weft::formats fmt::fmt)
weft_own_target(weft-fuzz-targets)
if(NOT WEFT_BUILD_FUZZER)
  target_compile_options(weft-fuzz-targets PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)
  return()
endif()

add_executable(weft-fuzz)
target_link_libraries(weft-fuzz PRIVATE weft-fuzz-targets)
target_link_options(weft-fuzz PRIVATE -fsanitize=fuzzer)

# What reads and checks input guides the fuzzer. Counters in the kernels would only slow them.
target_compile_options(weft-formats PRIVATE -fsanitize=fuzzer-no-link)
function(weft_guide_fuzzer module)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/${module}/ OUTPUT_VARIABLE patterns)
  file(GLOB sources ${patterns})
  set_source_files_properties(${sources} TARGET_DIRECTORY weft-${module} PROPERTIES
                              COMPILE_OPTIONS -fsanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON)
endfunction()
weft_guide_fuzzer(deformable snapshot_format.cpp */*_format.cpp solid/elements/*.cpp)
weft_guide_fuzzer(effects expression/*.cpp effect_tree.cpp snapshot_format.cpp)
weft_guide_fuzzer(fdtd check_scene.cpp checkpoint_store.cpp run.cpp runner.cpp solver/accumulators.cpp solver/member.cpp solver/stepper.cpp solver/watchdog.cpp)
weft_guide_fuzzer(rigid world/definition_*.cpp world/snapshot_*.cpp)

find_package(benchmark REQUIRED)

add_executable(weft-bench main.cpp agents_bench.cpp effects_bench.cpp family_bench.cpp fdtd_bench.cpp ordinary_bench.cpp
               primitives_bench.cpp rigid_bench.cpp runtime_bench.cpp solids_bench.cpp)
target_link_libraries(weft-bench PRIVATE weft::deformable weft::effects weft::fdtd weft::formats benchmark::benchmark)
target_compile_definitions(weft-bench PRIVATE WEFT_BENCH_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_sources(weft-bench PRIVATE fluid_bench.cpp)
weft_own_target(weft-bench)
weft_add_kernels(weft-bench kernels.hpp ordinary_kernels.hpp)

find_package(PkgConfig REQUIRED)
pkg_check_modules(bullet IMPORTED_TARGET bullet)
if(bullet_FOUND)
  add_executable(weft-bench-bullet bullet_bench.cpp)
  target_link_libraries(weft-bench-bullet PRIVATE PkgConfig::bullet)
  weft_own_target(weft-bench-bullet)

  add_executable(weft-bench-contacts contacts_bench.cpp)
  target_link_libraries(weft-bench-contacts PRIVATE weft::rigid PkgConfig::bullet)
  weft_own_target(weft-bench-contacts)
endif()

# Debian has no Jolt. To find one that is installed elsewhere, add its prefix to CMAKE_PREFIX_PATH.
find_package(Jolt QUIET)
if(Jolt_FOUND)
  add_executable(weft-bench-jolt jolt_bench.cpp)
  target_link_libraries(weft-bench-jolt PRIVATE Jolt::Jolt)
  weft_own_target(weft-bench-jolt)
  # Its exported definitions go by our configuration, but must match its own.
  get_target_property(jolt_configurations Jolt::Jolt IMPORTED_CONFIGURATIONS)
  if(jolt_configurations STREQUAL DISTRIBUTION)
    target_compile_options(weft-bench-jolt PRIVATE -UJPH_PROFILE_ENABLED -UJPH_DEBUG_RENDERER)
  endif()
endif()

# It takes minutes to compile and needs an NVIDIA card to run, so only `./run bench` or the target bench-cub builds it.
find_program(WEFT_NVCC nvcc PATHS /usr/local/cuda/bin)
if(WEFT_NVCC)
  set(WEFT_CUDA_ARCHITECTURE sm_90 CACHE STRING "nvcc's -arch for weft-bench-cub")
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft-bench-cub)
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${WEFT_NVCC} -O2 -std=c++17 -arch=${WEFT_CUDA_ARCHITECTURE} ${CMAKE_CURRENT_SOURCE_DIR}/cub_bench.cu
            -o ${program} -L$<TARGET_FILE_DIR:benchmark::benchmark> -lbenchmark
    DEPENDS cub_bench.cu cuda_timing.cuh family_bench.cuh family_workloads.hpp ordinary_bench.cuh
            ordinary_workloads.hpp workloads.hpp
    COMMENT "Compiling weft-bench-cub with nvcc"
    VERBATIM)
  add_custom_target(bench-cub DEPENDS ${program})
endif()

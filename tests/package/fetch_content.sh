#!/usr/bin/env bash
# Builds the last commit inside another project, and runs the first program and a scene. It takes some minutes.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export WEFT_DEVICE=host

cd "$scratch"
cp "$root"/examples/particles/{main.cpp,particles.hpp} .
cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.25)
project(app LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(weft GIT_REPOSITORY file://$root GIT_TAG $(git -C "$root" rev-parse HEAD))
FetchContent_MakeAvailable(weft)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE weft::weft)
weft_add_kernels(app particles.hpp)
CMAKE
cmake -B build -G Ninja
cmake --build build --parallel "$(getconf _NPROCESSORS_ONLN)" | tail -n 20
build/app | grep "The last is at (100000, 1, 2)"
build/_deps/weft-build/bin/weft run "$root/examples/effects/fireworks.toml" --duration 1 | grep "fireworks.png"

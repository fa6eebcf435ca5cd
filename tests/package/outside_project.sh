#!/usr/bin/env bash
# Installs Weft, moves the prefix, and uses it as an outside project would. Usage: outside_project.sh BUILD_FOLDER
set -euo pipefail
example=$(cd "$(dirname "$0")/../../examples/particles" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

expect() {
  grep -qF -- "$1" <<<"$2" || {
    printf 'expected "%s" in:\n%s\n' "$1" "$2"
    exit 1
  }
}

cmake --install "$1" --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "$scratch/moved prefix"
cp -r "$example" "$scratch/my project"
cd "$scratch"
cmake -S "my project" -B build -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_PREFIX_PATH="$scratch/moved prefix" >/dev/null
cmake --build build
for device in host software; do
  expect "The last is at (100000, 1, 2)." "$(env -u XDG_RUNTIME_DIR WEFT_DEVICE=$device build/particles 2>&1 | tail -n +2 | head -n 1)"
done
expect "$scratch/moved prefix/" "$(ldd build/particles | grep wgpu_native)"

expect "cells" "$("$scratch/moved prefix/bin/weft" check "$example/../fdtd/sphere.toml" --device host)"

echo "A breakpoint inside a kernel's helper:"
shown=$(WEFT_DEVICE=host WEFT_THREADS=1 gdb -q -batch -ex 'break demo::integrate' -ex run -ex 'print p.pos' build/particles 2>&1)
expect "x = 1, y = 0, z = 0" "$(tail -n 1 <<<"$shown")"

echo "A program with a window, and a breakpoint inside its fragment function:"
cmake -S "$example/../boids" -B flock -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_PREFIX_PATH="$scratch/moved prefix" >/dev/null
cmake --build flock
env -u DISPLAY WEFT_DEVICE=software flock/boids --frames 3 --out boids.png
expect "1280 x 720" "$(file boids.png)"
shown=$(WEFT_DEVICE=host WEFT_THREADS=1 gdb -q -batch -ex 'break boids::color_bird' -ex run -ex 'print in.position.w' \
  --args flock/boids --out boids.png 2>&1)
expect " = 1" "$(tail -n 1 <<<"$shown")"

echo "A change to an included header compiles the kernels again:"
touch "my project/extra.hpp"
sed -i 's|^#include <weft/kernel.hpp>|&\n#include "extra.hpp"|' "my project/particles.hpp"
cmake --build build --target particles.weft/particles.weft.hpp
expect "no work to do" "$(cmake --build build --target particles.weft/particles.weft.hpp)"
echo "// changed" >"my project/extra.hpp"
expect "Compiling the kernels" "$(cmake --build build --target particles.weft/particles.weft.hpp)"

echo "A kernel without its generated header does not compile:"
sed -i 's|particles.weft.hpp"|particles.hpp"|' "my project/main.cpp"
expect "include the header that weftc generates" "$(cmake --build build 2>&1 || true)"

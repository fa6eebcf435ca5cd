#!/usr/bin/env bash
# Makes the packages, unpacks each, and runs the first program and a scene from it. Usage: packages.sh BUILD_FOLDER
set -euo pipefail
build=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export WEFT_DEVICE=host

rm -f "$build"/weft*.{deb,tar.gz}
cpack --config "$build/CPackConfig.cmake" -B "$build"
cd "$scratch"
dpkg-deb -f "$build"/weft*.deb Depends | grep libclang-cpp
dpkg-deb -x "$build"/weft*.deb deb
mkdir tar
tar -xzf "$build"/weft*.tar.gz -C tar --strip-components 1

for prefix in "$scratch/deb/usr" "$scratch/tar"; do
  docs=$prefix/share/doc/weft
  [[ -s $docs/LICENSE && -s $docs/notices/fonts-dejavu-core ]]
  cmake -S "$docs/examples/particles" -B "$prefix/build" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
  cmake --build "$prefix/build"
  "$prefix/build/particles" | grep "The last is at (100000, 1, 2)"
  "$prefix/bin/weft" run "$docs/examples/effects/fireworks.toml" --duration 1 | grep "fireworks.png"
done

#!/usr/bin/env bash
# Follows the tutorial with an installed Weft, runs each scene in the manual, and checks the worked problems.
# Usage: manual.sh BUILD_FOLDER BLOCKS
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
blocks=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/weft" >/dev/null
cd "$scratch"

cp "$blocks/tutorial_1.cpp" heat.hpp
cp "$blocks/tutorial_2.cpp" main.cpp
cp "$blocks/tutorial_3.cpp" glow.hpp
cp "$blocks/tutorial_4.cpp" show.cpp
cat "$blocks"/tutorial_{1,2}.cmake >CMakeLists.txt
cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_PREFIX_PATH="$scratch/weft" >/dev/null
cmake --build build
for device in host checked software; do
  WEFT_DEVICE=$device build/heat | diff - "$blocks/tutorial_1.text"
done

echo "The picture has an orange peak in its middle, at the height of 5.63:"
WEFT_DEVICE=software build/show --frames 100 --out heat.png
[[ $(pngtopnm heat.png | pamcut 400 58 1 1 | pnmtoplainpnm | tail -n 1) == "255 160 39"* ]]
mkdir -p "$1/tests/screenshots"
cp heat.png "$1/tests/screenshots"

echo "The mistake:"
sed -i 's/i == 0 ? i : i - 1/i - 1/' heat.hpp
cmake --build build --target heat
if WEFT_DEVICE=checked build/heat 2>report; then exit 1; fi
grep "heat.hpp:17" report
grep -q before report

for scene in "$blocks"/*.toml; do
  # A block that is no whole scene has tables to add to an FDTD scene.
  if ! grep -q '^format = ' "$scene"; then
    cat - "$scene" >"$(basename "$scene")" <<'SCENE'
format = 1
run.duration = "0.5 ns"
[fdtd]
size = ["40 mm", "40 mm", "20 mm"]
cell = "4 mm"
sources = [{ type = "point", component = "Ez", position = ["20 mm", "20 mm", "11 mm"], waveform = { type = "sine", frequency = "2 GHz" } }]
SCENE
    scene=$(basename "$scene")
  fi
  weft/bin/weft run "$scene" --device host
  test -s "$(basename "$scene" .toml)_results/summary.json"
done

"$here/worked_problems.sh" weft/bin/weft "$blocks"

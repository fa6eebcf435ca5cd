#!/usr/bin/env bash
# Compares random kernels on `host` with other devices and with Dawn, 100 at a time. A batch that fails is kept.
# Usage: random_kernels.sh BUILD_FOLDER FIRST_SEED COUNT [DEVICE...]
set -euo pipefail
build=$(cd "$1" && pwd)
end=$(($2 + $3))
devices=("${@:4}")
root=$(cd "$(dirname "$0")/../.." && pwd)
export WEFT_VALIDATE_IR=1
failed=0

# run_batch FOLDER FIRST_SEED COUNT
run_batch() {
  node "$root/tests/weftc/random/generate.mjs" "$2" "$3" >"$1/standard.hpp" &&
    node "$root/tests/weftc/random/generate.mjs" "$2" "$3" doubles >"$1/programs.hpp" &&
    "$build/bin/weftc" "$1/standard.hpp" --wgsl-dir "$1" -- -w &&
    "$build/bin/weftc" "$1/programs.hpp" -o "$1/programs.weft.hpp" -- -w &&
    "${CXX:-c++}" -std=c++20 -w -I "$root/include" -I "$1" "$root/tests/weftc/random/compare.cpp" -o "$1/compare" \
      -L "$build/lib" -Wl,-rpath,"$build/lib" -lweft || return
  local status=0
  "$1/compare" "$1" "${devices[@]}" || status=1
  # 77 means that Dawn has no adapter here.
  VK_DRIVER_FILES=$root/.deps/lavapipe/share/vulkan/icd.d node "$root/tests/dawn/run_random.mjs" "$1" || (($? == 77)) || status=1
  return $status
}

for ((seed = $2; seed < end; seed += 100)); do
  folder=$build/random/$seed
  rm -rf "$folder"
  mkdir -p "$folder"
  if run_batch "$folder" "$seed" $((end - seed < 100 ? end - seed : 100)); then rm -r "$folder"; else failed=1; fi
done
exit $failed

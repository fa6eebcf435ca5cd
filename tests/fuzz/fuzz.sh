#!/usr/bin/env bash
# Runs libFuzzer on each target. Its corpus, its log and any input that fails stay in BUILD_FOLDER/fuzz/TARGET.
# Usage: fuzz.sh BUILD_FOLDER SECONDS [TARGET...]
set -euo pipefail
build=$(cd "$1" && pwd)
seconds=$2
shift 2
root=$(cd "$(dirname "$0")/../.." && pwd)
samples=$build/fuzz/samples
declare -A endings=([scene]=toml [gprmax]=in [gltf]=gltf [glb]=glb [npy]=npy [csv]=csv [stl]=stl [obj]=obj [ply]=ply
  [gds]=gds)

# The first inputs are the examples, and each file that the tests of the formats give to a reader.
if [[ ! -d $samples ]]; then
  mkdir -p "$samples"
  WEFT_KEEP_INPUTS=$samples "$build/bin/weft-formats-tests" --gtest_brief=1
  find "$root/examples" -type f -exec cp {} "$samples" \;
fi

# The words to try are the readers' own string literals, and numbers at the edges of their types.
{
  grep -rhoE '"[A-Za-z0-9_#./<>|=]{2,32}"' "$root"/src/{files,scenes,effects} | sort -u
  printf '"%s"\n' nan inf -1 1e38 1e-38 1e308 1e-320 2147483648 4294967296 9223372036854775807
} >"$build/fuzz/words.txt"

targets=("$@")
((${#targets[@]} > 0)) || mapfile -t targets < <("$build/bin/weft-fuzz" --list)
failed=0
for target in "${targets[@]}"; do
  folder=$build/fuzz/$target
  mkdir -p "$folder/corpus"
  [[ -z ${endings[$target]:-} ]] || cp "$samples"/*."${endings[$target]}" "$folder/corpus"
  if (cd "$samples" && "$build/bin/weft-fuzz" --target="$target" "$folder/corpus" -max_total_time="$seconds" -max_len=8192 \
    -timeout=30 -dict="$build/fuzz/words.txt" -artifact_prefix="$folder/") >"$folder/log" 2>&1; then
    echo "$target: $(tail -n 1 "$folder/log")"
  else
    echo "$target failed: see $folder/log"
    failed=1
  fi
done
exit $failed

#!/usr/bin/env bash
# Splits runs over ranks, kills them and resumes them. Usage: long_runs.sh WEFT [MPIEXEC]
set -euo pipefail
weft=$1
mpiexec=${2:-}
scene=$(cd "$(dirname "$0")" && pwd)/layers.toml
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export WEFT_DEVICE=host WEFT_THREADS=1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_btl=self,vader

fail() {
  printf '%s\n' "$@"
  exit 1
}

# on RANKS ARGUMENT...
on() {
  # Open MPI's plug-ins leak, and are unloaded before LeakSanitizer could tell them from Weft.
  if (($1 == 1)); then "$weft" "${@:2}"; else LSAN_OPTIONS=detect_leaks=0 "$mpiexec" -n "$1" "$weft" "${@:2}"; fi
}

# same_results FOLDER FOLDER
same_results() {
  diff -r -x summary.json "$1" "$2"
  [[ $(grep '"steps"' "$1/summary.json") == $(grep '"steps"' "$2/summary.json") ]] || fail "$2 took other steps than $1"
}

# refused STATUS TEXT RANKS ARGUMENT...: the text must come once.
refused() {
  local status=0
  on "${@:3}" >shown.txt 2>&1 || status=$?
  [[ $status == "$1" && $(grep -c "$2" shown.txt) == 1 ]] || fail "expected status $1 and one \"$2\"; got $status and:" "$(<shown.txt)"
}

# kill_and_resume RANKS: each sitting is killed a little after it has written a checkpoint.
kill_and_resume() {
  local long=(run "$scene" --set 'run={ duration = "25 ns" }') out=killed$1 sitting before
  [[ -d unbroken ]] || on 1 "${long[@]}" --out unbroken >/dev/null
  for sitting in 1 2 3; do
    before=$(cksum "$out/run.checkpoint" 2>/dev/null || true)
    on "$1" "${long[@]}" --out "$scratch/$out" --resume --checkpoint-every 0 >/dev/null 2>&1 &
    while [[ $(cksum "$out/run.checkpoint" 2>/dev/null || true) == "$before" ]]; do sleep 0.01; done
    sleep "0.0$((3 * sitting))"
    pkill -KILL -f -- "^$weft .*--out $scratch/$out "
    wait $! 2>/dev/null || true
  done
  refused 2 "run.checkpoint: this checkpoint is of another scene" "$1" "${long[@]}" --out "$out" --resume --set fdtd.pml_cells=5
  on "$1" "${long[@]}" --out "$out" --resume | grep "from step"
  same_results unbroken "$out"
}

echo "A killed run goes on to the same results:"
kill_and_resume 1
[[ -n $mpiexec ]] || exit 0
kill_and_resume 2

echo "Ranks give the files of one, on both kinds of kernel and with a periodic cut:"
for variant in "--device host" "--device host --set fdtd.boundary.z=periodic --duration 1ns" "--device software --duration 0.3ns"; do
  read -ra options <<<"$variant"
  for ranks in 1 2 3; do
    on $ranks run "$scene" "${options[@]}" --out "on$ranks" >shown.txt 2>/dev/null
    [[ $(grep -c "^wrote" shown.txt) == 1 ]] || fail "$ranks ranks showed:" "$(<shown.txt)"
    same_results on1 "on$ranks"
  done
done
grep -q '"ranks": 3' on3/summary.json

echo "An error stops all ranks, with one message:"
refused 2 "unknown key" 2 run "$scene" --set fdtd.cel=1
refused 2 "is not a folder" 3 run "$scene" --out on1/cut.csv/results
mkdir -p blocked/run.checkpoint.2.part/inside
refused 1 "cannot write the checkpoint" 3 run "$scene" --out blocked --checkpoint-every 0

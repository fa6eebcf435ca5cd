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

# kill_ranks PID: kills the processes at the ends of the tree under one that this script has started.
kill_ranks() {
  local children child
  children=$(pgrep -P "$1") || kill -KILL "$1" 2>/dev/null || true
  for child in $children; do kill_ranks "$child"; done
}

# kill_and_resume RANKS: each sitting is killed a little after it has written a checkpoint.
kill_and_resume() {
  local long=(run "$scene" --set 'run={ duration = "25 ns" }') out=killed$1 sitting before
  [[ -d unbroken ]] || on 1 "${long[@]}" --out unbroken >/dev/null
  for sitting in 1 2 3; do
    before=$(cksum "$out/run.checkpoint" 2>/dev/null || true)
    on "$1" "${long[@]}" --out "$out" --resume --checkpoint-every 0 >/dev/null 2>&1 &
    while [[ $(cksum "$out/run.checkpoint" 2>/dev/null || true) == "$before" ]]; do sleep 0.01; done
    sleep "0.0$((3 * sitting))"
    kill_ranks $!
    wait $! 2>/dev/null || true
  done
  refused 2 "run.checkpoint: this checkpoint is of another scene" "$1" "${long[@]}" --out "$out" --resume --set fdtd.pml_cells=5
  on "$1" "${long[@]}" --out "$out" --resume | grep "from step"
  same_results unbroken "$out"
}

echo "A killed run goes on to the same results:"
kill_and_resume 1

echo "A killed B-scan keeps its finished traces, and goes on from them:"
cat >scan.in <<'MODEL'
#domain: 0.2 0.08 0.002
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 2000
#waveform: ricker 1 6e9 w
#hertzian_dipole: z 0.03 0.05 0 w
#rx: 0.05 0.05 0
#rx_steps: 0.002 0 0
MODEL
on 1 run scan.in -n 40 --out whole_scan >/dev/null
# kill_scan RANKS
kill_scan() {
  on "$1" run scan.in -n 40 --out "scan$1" >/dev/null 2>&1 &
  until [[ -e scan$1/scan3.out ]]; do sleep 0.01; done
  kill_ranks $!
  wait $! 2>/dev/null || true
  on "$1" run scan.in -n 40 --out "scan$1" --resume | grep -E "^resume: [1-9][0-9]* of 40 traces"
  diff <(ls -A whole_scan) <(ls -A "scan$1")
  cmp whole_scan/scan_merged.png "scan$1/scan_merged.png"
}
kill_scan 1
[[ -n $mpiexec ]] || exit 0
kill_and_resume 2
kill_scan 2

echo "Ranks share the runs of a sweep:"
for ranks in 1 2; do on $ranks run "$scene" --duration 1ns --sweep fdtd.courant=0.3,0.4,0.45 --out "sweep$ranks"; done
test "$(wc -l <sweep2/sweep.csv)" = 4
diff -r -x summary.json sweep1 sweep2

echo "Ctrl-C on the launcher leaves a checkpoint, and says so:"
endless=(run "$scene" --set 'run={ duration = "1 ms" }' --set 'fdtd.monitors=[]' --out stopped)
for sitting in 1 2; do
  rm -f shown.txt
  LSAN_OPTIONS=detect_leaks=0 "$mpiexec" -n 2 "$weft" "${endless[@]}" --resume >shown.txt 2>&1 &
  until grep -qs resume: shown.txt; do sleep 0.05; done
  sleep 0.3
  kill -INT $!
  wait $! || true
  [[ $(<shown.txt) == *"--resume gives them"* && -s stopped/run.checkpoint.1 ]] || fail "it showed:" "$(<shown.txt)"
done
grep "from step" shown.txt
refused 2 "an unfinished run has left this checkpoint" 2 "${endless[@]}"
on 1 run "$scene" --duration 0.3ns --out stopped --discard-checkpoint >/dev/null 2>&1
[[ -z $(find stopped -name '*.checkpoint*' -o -name '*.partial.*') ]] || fail "files of the stopped run are left"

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

echo "So they do with deep halos:"
for ranks in 1 2 3; do
  on $ranks run "$(dirname "$scene")/tall.toml" --out "tall$ranks" >/dev/null 2>&1
  same_results tall1 "tall$ranks"
done

echo "So do mode ports, band diagrams and tilted waves:"
examples=$(dirname "$scene")/../../examples/fdtd
photonics=("$(dirname "$scene")/stepped_guide.toml"
  "$examples/crystal_bands.toml --set fdtd.bands.points=2 --set fdtd.cell=50nm"
  "$examples/grating.toml --set fdtd.cell=50nm")
for variant in "${photonics[@]}"; do
  read -ra options <<<"$variant"
  for ranks in 1 3; do on $ranks run "${options[@]}" --out "light$ranks" >/dev/null 2>&1; done
  same_results light1 light3
  rm -r light1 light3
done

# The runs of two ports, one of which lies across the cuts, give the same S-parameters on any number of ranks.
ports='[{ name = "a", type = "lumped", from = [0.002, 0.002, 0.005], to = [0.002, 0.002, 0.025] },
        { name = "b", type = "lumped", from = [0.002, 0.002, 0.025], to = [0.002, 0.004, 0.025] }]'
for ranks in 1 3; do
  on $ranks run "$scene" --set 'fdtd.sources=[]' --set "fdtd.ports=${ports//$'\n'/}" --out "ports$ranks" \
    --set 'fdtd.s_parameters.frequencies=[4e9, 9e9]' --set 'run={ duration = "1 ns" }' >/dev/null 2>&1
done
for file in s_parameters.s2p cut_b.csv; do cmp "ports1/$file" "ports3/$file"; done

echo "An error stops all ranks, with one message:"
refused 2 "unknown key" 2 run "$scene" --set fdtd.cel=1
refused 2 "is not a folder" 3 run "$scene" --out on1/cut.csv/results

echo "A checkpoint that one rank cannot write stops none:"
mkdir -p blocked/run.checkpoint.2.part/inside
refused 0 "warning: cannot write the checkpoint" 3 run "$scene" --out blocked --checkpoint-every 0 --duration 0.3ns
[[ -s blocked/cut.csv ]] || fail "the run wrote no results"

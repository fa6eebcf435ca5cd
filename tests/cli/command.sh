#!/usr/bin/env bash
# Uses the command as a person or a script would. Usage: command.sh WEFT
set -euo pipefail
weft=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export WEFT_DEVICE=host
cat >scene.toml <<'TOML'
format = 1
run = { duration = "0.3 ns" }
[fdtd]
size = ["24 mm", "16 mm"]
cell = "1 mm"
sources = [{ type = "point", component = "Ez", position = ["6 mm", "8 mm"] }]
monitors = [{ name = "trace", type = "probe", component = "Ez", position = ["20 mm", "9 mm"] }]
TOML

fail() {
  printf '%s\n' "$@"
  exit 1
}

# expect STATUS TEXT COMMAND...
expect() {
  local status=0 shown
  shown=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $shown == *"$2"* ]] || fail "expected status $1 and \"$2\" from: ${*:3}" "got $status and:" "$shown"
}

expect 0 "Exit status" "$weft" --help
expect 2 "Subcommands" "$weft"
expect 2 "--outt" "$weft" run scene.toml --outt x
expect 2 "missing.toml: cannot read it" "$weft" run missing.toml
expect 2 "--device: " "$weft" run scene.toml --device abacus
expect 2 "-n: " "$weft" run "$root/examples/rigid/cart.toml" -n 2
expect 2 "is not a folder" "$weft" run scene.toml --out scene.toml/results
expect 0 "checked" "$weft" devices

echo "check gives the figures, also for what is too large:"
expect 0 "44 x 36 = 1584 cells" "$weft" check scene.toml
solid=(--set 'fdtd.sources[0].position=[0.01, 0.01, 0.01]' --set 'fdtd.monitors=[]')
# 24 bytes of fields and 1 of materials for each cell, and 16 more for each of the PML's slabs that it is in.
"$weft" check scene.toml --set 'fdtd.size=[0.98, 0.98, 0.58]' "${solid[@]}" >shown.txt 2>&1 || [[ $? == 2 ]]
expect 0 "memory: 15.7 GB" cat shown.txt
expect 2 "memory: 25 PB" timeout 5 "$weft" check scene.toml --set 'fdtd.size=[100, 100, 100]' "${solid[@]}"
[[ ! -e scene_results ]] || fail "a check or a refused run made a folder"

echo "A run is quiet when piped, and has a progress bar on a terminal:"
"$weft" run scene.toml --duration 50ns >shown.txt 2>errors.txt
[[ ! -s errors.txt && $(wc -l <shown.txt) == 5 ]] || fail "a piped run showed:" "$(cat shown.txt errors.txt)"
expect 0 "cell/s  0:0" script -qec "'$weft' run scene.toml --duration 50ns" /dev/null
expect 0 '"device": "software"' bash -c "'$weft' run scene.toml --device software --out soft && cat soft/summary.json"
expect 0 "waves.gif" "$weft" run "$root/examples/fdtd/double_slit.toml" --set fdtd.cell=3mm

echo "Khronos's validator passes an animation:"
"$weft" run "$root/examples/rigid/cart.toml" --duration 0.2 --set 'output={ animation = ["cart.glb", "cart.gltf"] }'
node "$root/tests/dawn/validate_gltf.mjs" cart_results/cart.{glb,gltf}
for scene in flag jelly dam_break; do
  "$weft" run "$root/examples/deformable/$scene.toml" --duration 0.05 --set 'output={ animation = "run.glb" }'
  node "$root/tests/dawn/validate_gltf.mjs" "${scene}_results/run.glb"
done
"$weft" run "$root/examples/rigid/winch.toml" --duration 0.5 --set 'output={ animation = "run.glb" }'
grep -qa rope_0.span_2 winch_results/run.glb || fail "the winch's animation has no rope"
cat >torn.toml <<'END'
format = 1
run.duration = 0.3
output.animation = ["run.glb", "run.gltf"]
bodies = [{ name = "hand", motion = "kinematic", position = [3, 0, 0], velocity = [1, 0, 0], shape = { type = "sphere", radius = 0.1 } }]
cloths = [{ size = [1, 0.4], resolution = [11, 5], tear_strain = 0.1, pins = [{ x = -0.5, z = [-0.01, 0.01] }, { x = 0.5, body = "hand" }] }]
END
"$weft" run torn.toml
grep -q '"triangles": [1-7][0-9]\b' torn_results/summary.json || fail "the cloth of 80 triangles has not torn"
node "$root/tests/dawn/validate_gltf.mjs" winch_results/run.glb torn_results/run.{glb,gltf}

echo "A file that cannot be written, or Ctrl-C, leaves earlier results whole:"
"$weft" run scene.toml >/dev/null
cp -r scene_results earlier
expect 1 "cannot write scene_results/trace.csv" bash -c "ulimit -f 100; '$weft' run scene.toml --duration 50ns"
diff -r earlier scene_results
# stop_with SIGNAL STATUS ARGUMENT...: sends the signal to a run that has begun.
stop_with() {
  local status=0
  rm -f shown.txt
  "$weft" run "${@:3}" >shown.txt 2>&1 &
  until grep -qs memory: shown.txt; do sleep 0.05; done
  sleep 0.3
  expect 2 "another run is writing to this folder" "$weft" run "${@:3}"
  kill "-$1" $!
  wait $! 2>/dev/null || status=$?
  [[ $status == "$2" ]] || fail "after SIG$1 a run ended with status $status:" "$(<shown.txt)"
}
for signal in INT TERM HUP; do
  stop_with $signal 1 scene.toml --duration 1ms --discard-checkpoint
  expect 0 "--resume goes on from scene_results/run.checkpoint" cat shown.txt
  expect 0 "time_s,Ez" head -n 1 scene_results/trace.partial.csv
  expect 2 "run.checkpoint: an unfinished run" "$weft" run scene.toml
done
diff -r -x '*.partial.*' -x run.checkpoint -x .weft-results earlier scene_results

echo "The next run clears what a stopped or a killed one has left:"
stop_with KILL 137 scene.toml --duration 1ms --resume
touch scene_results/.weft-0123456789abcdef.tmp
"$weft" run scene.toml --discard-checkpoint >/dev/null
diff -r -x summary.json earlier scene_results

echo "A checkpoint that does not fit costs a warning:"
expect 0 "warning: cannot write the checkpoint" bash -c "ulimit -f 12; '$weft' run scene.toml --checkpoint-every 0"
diff -r -x summary.json earlier scene_results

echo "What cannot run is refused at once:"
cat >bodies.toml <<'TOML'
format = 1
run.duration = 0.1
[[bodies]]
shape = { type = "sphere", radius = 0.1 }
layout = { type = "pile", count = 2_000_000 }
TOML
expect 2 "bodies.toml:5: 'count' makes 2000000 bodies" bash -c "ulimit -m 1000000; timeout 5 '$weft' check bodies.toml"
expect 2 "--checkpoint-every: only an FDTD run" "$weft" run bodies.toml --set 'bodies[0].layout.count=1' --checkpoint-every 300
expect 2 "SLURM_STEP_NUM_TASKS=4" env SLURM_STEP_NUM_TASKS=4 "$weft" run scene.toml
expect 0 "wrote:" env SLURM_STEP_NUM_TASKS=1 SLURM_NTASKS=4 "$weft" run scene.toml

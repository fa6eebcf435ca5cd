#!/usr/bin/env bash
# Uses `weft view` on a virtual display, with real keys. Usage: view.sh WEFT FOLDER; screenshots are left in FOLDER.
set -euo pipefail
weft=$1
shots=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$shots"
# shellcheck source=tests/support/display.sh
source "$root/tests/support/display.sh"
export WEFT_DEVICE=host
cat >scene.toml <<'TOML'
format = 1
run.duration = 1
camera = { position = [0, 1, 9] }
[[effects]]
spawn = { rate = 300 }
init = { position = [1, 0, 0], velocity = "2 * on_sphere()", lifetime = 1, size = 0.3 }
look = { color = "vec3(3, 0, 0)" }
TOML

title_has() { [[ $(xdotool getwindowname "$window") == *"$1"* ]]; }
# The picture without its panel.
picture() { window_picture | pamcut -height 500; }
screenshot() { window_picture | pnmtopng >"$shots/$1.png" 2>/dev/null; }
mean_of() { picture | pamchannel "$1" | pamsumm -mean -brief | cut -d . -f 1; }
is_more() { (($(mean_of "$1") > $(mean_of "$2") + 5)); }
looks_like() { [[ $(picture | cksum) == "$1" ]]; }
differs_from() { ! looks_like "$1"; }

# A paused picture is refined once, after a moment.
settled_look() {
  local before
  until before=$(picture | cksum) && sleep 0.6 && looks_like "$before"; do :; done
  echo "$before"
}

open_view() {
  "$weft" view "$@" >said.txt 2>errors.txt &
  viewer=$!
  eventually find_window ' - weft$'
  eventually title_has "running at step"
  xdotool mousemove --window "$window" 400 300 windowfocus --sync "$window"
}

echo "With no display it says so:"
status=0
env -u DISPLAY -u WAYLAND_DISPLAY "$weft" view scene.toml 2>errors.txt || status=$?
[[ $status == 2 && $(<errors.txt) == *"there is no display"* ]] || fail "with no display the status was $status"

start_display

echo "Keys pause, step and restart:"
open_view scene.toml
xdotool key space
eventually title_has paused
xdotool key r
eventually title_has "paused at step 0 "
xdotool key --repeat 40 s
eventually title_has "paused at step 40 "
eventually is_more 0 1
first=$(settled_look)
screenshot paused

echo "The mouse and the arrows orbit and zoom:"
for action in "mousedown 1 mousemove_relative 90 20 mouseup 1" "click 4" "key Left" "mousedown 3 mousemove_relative 30 0 mouseup 3"; do
  read -ra words <<<"$action"
  xdotool "${words[@]}"
  eventually differs_from "$first"
  xdotool key h
  eventually looks_like "$first"
done

echo "A mistake is reported and the old scene runs on; a good file replaces it:"
sed -i 's/vec3(3, 0, 0)/vec3(0, 3, O)/' scene.toml
eventually title_has "paused at step 40 - error"
grep -q "scene.toml:7: look.color, column 12" errors.txt || fail "the mistake was not reported"
xdotool key s
eventually title_has "paused at step 41 - error"
screenshot mistake
sed -i 's/3, O/3, 0/' scene.toml
eventually title_has "paused at step 0 - weft"
xdotool key space
eventually is_more 1 0
xdotool key q
wait "$viewer"

echo "It shows fields and bodies too:"
for each in fdtd/double_slit:software rigid/wrecking_ball:host; do
  scene=${each%:*}
  open_view "$root/examples/$scene.toml" --device "${each#*:}"
  eventually differs_from "$(picture | cksum)"
  screenshot "${scene#*/}"
  xdotool key Escape
  wait "$viewer"
done

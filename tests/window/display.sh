#!/usr/bin/env bash
# Drives a weft::Window on a virtual display, with real keys. Usage: display.sh PROBE
set -euo pipefail
probe=$1
# shellcheck source=tests/support/display.sh
source "$(dirname "$0")/../support/display.sh"

said() { grep -qxF "$1" said.txt; }
# pixel_is X Y "RED GREEN BLUE"
pixel_is() { [[ $(window_picture | pamcut "$1" "$2" 1 1 2>/dev/null | pnmtoplainpnm | tail -n 1 | xargs) == "$3" ]]; }

env -u DISPLAY -u WAYLAND_DISPLAY "$probe" 2>errors.txt && fail "it ran with no display"
[[ $(<errors.txt) == *"there is no display"*files* ]] || fail "it did not say that there is no display"

start_display
for way in "host:through the host" "software:from the device"; do
  echo "Frames go ${way#*:}:"
  WEFT_DEVICE=${way%:*} "$probe" >said.txt 2>errors.txt &
  program=$!
  eventually find_window '^probe$'
  eventually said "${way#*:}"
  eventually pixel_is 200 150 "255 0 0"

  xdotool mousemove --window "$window" 30 30 windowfocus --sync "$window" sleep 0.5 click 1
  eventually pixel_is 200 150 "0 0 255"
  ! grep -q click said.txt || fail "the program got a click that a control took"

  xdotool mousemove --window "$window" 150 120 sleep 0.5 mousedown 1
  eventually said "click 150 120"
  xdotool mousemove_relative 40 30 mouseup 1 click 4 keydown shift key w
  for line in "from the upper left" closer "shift and W" "typed W"; do eventually said "$line"; done
  xdotool keyup shift

  xdotool windowsize "$window" 500 333
  eventually said "size 500 333"
  eventually pixel_is 499 332 "0 0 255"
  xdotool key Escape
  wait "$program"
done

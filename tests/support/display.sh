# shellcheck shell=bash
# For tests that drive a window. It moves to a scratch folder, and ends what the test has started when that ends.
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$scratch"' EXIT
cd "$scratch" || exit

fail() {
  printf '%s\n' "$@"
  tail -n 20 ./*.txt
  exit 1
}

# eventually COMMAND...
eventually() {
  local try
  for ((try = 0; try < 600; ++try)); do
    if "$@"; then return; fi
    sleep 0.1
  done
  fail "this never came true: $*"
}

start_display() {
  Xvfb -displayfd 3 -screen 0 1200x720x24 -nolisten tcp -noreset 3>display 2>/dev/null &
  eventually test -s display
  DISPLAY=:$(<display)
  export DISPLAY
}

# find_window PATTERN: sets `window`.
find_window() { window=$(xdotool search --onlyvisible --name "$1" 2>/dev/null); }
window_picture() { xwd -silent -id "$window" | xwdtopnm 2>/dev/null | pamdepth 255; }

#!/usr/bin/env bash
# Holds weftc's diagnostics for refused.hpp against the comments in it. Usage: refusals.sh WEFTC
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

status=0
"$1" refused.hpp -o "$scratch/refused.weft.hpp" 2>"$scratch/said" || status=$?
failures=0
complain() {
  echo "$1"
  failures=$((failures + 1))
}
[[ $status == 1 && ! -e $scratch/refused.weft.hpp ]] || complain "weftc must exit with 1 and write nothing; it gave $status"

checks=0
while IFS=: read -r line kind text; do
  checks=$((checks + 1))
  grep -E "refused\.hpp:$line:[0-9]+: $kind: " "$scratch/said" | grep -F -- "${text# }" >/dev/null ||
    complain "line $line: no $kind that says$text"
done < <(grep -nE '// (error|note): ' refused.hpp | sed -E 's,^([0-9]+):.*// (error|note):,\1:\2:,')

expected=$(grep -c '// error: ' refused.hpp)
found=$(grep -c ': error: ' "$scratch/said")
[[ $found == "$expected" ]] || complain "$found errors, where $expected are expected"
! grep -v -e __int128 -e __real__ "$scratch/said" | grep -E '/c\+\+/|[^A-Za-z0-9]_[_A-Z]' ||
  complain "a diagnostic names the library's insides"

((failures == 0)) || cat "$scratch/said"
echo "$checks diagnostics checked, $failures problems"
((failures == 0))

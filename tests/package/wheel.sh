#!/usr/bin/env bash
# Installs the wheel in a new environment, runs it there, and checks that it takes none of its libraries from the system.
# Usage: wheel.sh PYTHON WHEEL. That Python has NumPy.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$1" -m venv --system-site-packages "$scratch/env"
"$scratch/env/bin/pip" install --quiet --no-index "$2"
cd "$scratch"

env/bin/weft run "$root/examples/fdtd/double_slit.toml" --device host
test -s double_slit_results/summary.json
env/bin/python - "$root" <<'PYTHON'
import sys
import numpy as np
import weft

assert weft.__file__.startswith(sys.prefix), weft.__file__
results = weft.load(f"{sys.argv[1]}/examples/rigid/cart.toml", ["run.duration=0.1", "picture.size=[32, 32]"]).run("host")
assert results.is_finished and results.save("cart")
values = np.array([3, 1, 2], np.float32)
weft.sort(values, device="host")
weft.compile(f"{sys.argv[1]}/tests/python/kernels.hpp").add_to(threads=3, amount=1, values=values, device="host")
assert values.tolist() == [2, 3, 4]
PYTHON

echo "What it takes from the system:"
ldd env/lib/python3*/site-packages/weft/{bin/weft,_core.abi3.so} | awk '$2 == "=>" && $3 !~ /site-packages/ {print $1}' |
  sort -u | tee from_the_system
if grep -Ev '^lib(c|m|mvec|dl|rt|pthread|resolv|stdc\+\+|gcc_s|z)\.so' from_the_system; then exit 1; fi

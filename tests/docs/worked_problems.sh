#!/usr/bin/env bash
# Checks the numbers in the manual's worked problems, both against theory and against what the pages say Weft gives.
# Usage: worked_problems.sh WEFT BLOCKS
set -euo pipefail
weft=$(realpath "$1")
blocks=$(realpath "$2")
docs=$(cd "$(dirname "$0")/../../docs" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# solve PAGE [OPTION...]: runs the first scene of a page, with the results in the folder `results`.
solve() {
  page=$1
  rm -rf results
  "$weft" run "$blocks/${page}_1.toml" --device host --out results "${@:2}" >/dev/null
}

# expect LABEL VALUE TOLERANCE: finds the row "| LABEL | theory | Weft |" on the page that was solved last. The value
# must be within the relative tolerance of theory. It must also be within one unit in the last digit of the page's
# figure for Weft, which allows for another processor's rounding.
expect() {
  LC_ALL=C awk -F ' *[|] *' -v label="$1" -v value="$2" -v tolerance="$3" '
    function distance(a, b) { return a > b ? a - b : b - a }
    $2 == label {
      ++rows
      last_digit = index($4, ".") ? 10 ^ (index($4, ".") - length($4)) : 1
      agrees = distance(value + 0, $3 + 0) <= tolerance * $3 && distance(value + 0, $4 + 0) <= last_digit
      printf "%s: %s; the page has %s for theory and %s for Weft\n", label, value, $3, $4
    }
    END {
      if (rows == 1 && agrees) exit
      printf "FAILED: %s: \"%s\" must be one row that agrees with %s\n", FILENAME, label, value
      exit 1
    }' "$docs/$page.md"
}

# from_csv FILE PROGRAM: runs an awk program on the rows of a result, in which cell(NAME) is the number in that column.
from_csv() {
  LC_ALL=C awk -F , 'function cell(name) { return $(column[name]) + 0 }
    NR == 1 { for (i = 1; i <= NF; ++i) column[$i] = i; next }'"$2" "results/$1"
}

# width_um TERAHERTZ
width_um() { from_csv rod.csv "cell(\"frequency_hz\") == $1e12 { print 1e6 * cell(\"scattering_m\") }"; }

# directivity THETA
directivity() { from_csv pattern.csv "cell(\"phi_deg\") == 90 && (cell(\"theta_deg\") - $1) ^ 2 < 1e-6"' { print cell("directivity") }'; }

# at_1000_mhz COLUMN
at_1000_mhz() { from_csv impedance.csv "cell(\"frequency_hz\") == 1e9 { print cell(\"$1\") }"; }

# speed BODY
speed() { from_csv bodies.csv "/^$1,/"' { print sqrt(cell("vx") ^ 2 + cell("vy") ^ 2 + cell("vz") ^ 2) }'; }

# The tolerances are a little above the errors of the grid, which fall with the square of the cell.
solve fdtd
expect "At 100 THz" "$(width_um 100)" 0.002
expect "At 200 THz" "$(width_um 200)" 0.004
expect "At 300 THz" "$(width_um 300)" 0.05
solve fdtd --set fdtd.cell=12.5nm
expect "At 300 THz, with \`--set fdtd.cell=12.5nm\`" "$(width_um 300)" 0.0125

solve fdtd-circuits
resonance=$(from_csv impedance.csv 'cell("reactance_ohm") > 0 && !found++ { print cell("frequency_hz") / 1e6 }')
expect "Resonance, MHz" "$resonance" 0.005
expect "Resistance at 1000 MHz, Ω" "$(at_1000_mhz resistance_ohm)" 0.03
expect "Reactance at 1000 MHz, Ω" "$(at_1000_mhz reactance_ohm)" 0.06

solve fdtd-radiation
for theta in 0 45 75; do expect "At θ = $theta°" "$(directivity $theta)" 0.01; done

solve fdtd-periodic
for order in -1 0 1; do
  expect "Order $order" "$(from_csv transmitted.csv "cell(\"order_1\") == $order"' { print cell("efficiency") }')" 0.004
done
"$weft" run "$blocks/fdtd-periodic_2.toml" --device host --out results >/dev/null
band() { from_csv bands.csv "cell(\"kx\") == 0.5 && cell(\"ky\") == $1 && ++found == $2"' { print cell("frequency_hz") / 1e12 }'; }
expect "Top of the first band, at M" "$(band 0.5 1)" 0.002
expect "Bottom of the second, at X" "$(band 0 2)" 0.002

solve fdtd-crystals
expect "In millionths" "$(from_csv power.csv 'NR == 2 { pump = cell("power_w_per_m") } NR == 3 { print 1e6 * cell("power_w_per_m") / pump }')" 0.003

# The page gives theory to four digits, which is the limit of this comparison.
solve rigid
expect "The ball" "$(speed ball)" 0.0003
expect "The cylinder" "$(speed cylinder)" 0.0003

solve deformable
expect "Sag, m" "$(from_csv vertices.csv '1 - cell("y") > sag { sag = 1 - cell("y") } END { print sag }')" 0.01

# The drops' directions are random, so none rises quite straight up, and their number varies by about 0.1%.
solve effects
height=$(from_csv particles.csv 'cell("y") > top { top = cell("y") } END { print top }')
expect "Height of the highest drop, m" "$height" 0.002
expect "Drops in the air" "$(sed -n 's/.*"alive": \([0-9]*\).*/\1/p' results/summary.json)" 0.002

solve parameters --sweep thickness=100nm,200nm
reflected() { from_csv light.csv "cell(\"thickness\") == $1 { print 100 * cell(\"reflection\") }"; }
expect "100 nm, a quarter of a wavelength" "$(reflected 1e-7)" 0.02
expect "200 nm, half of one" "$(reflected 2e-7)" 0.02

#!/usr/bin/env bash
# Checks what weftc writes, and what it leaves alone. Usage: outputs.sh WEFTC
set -euo pipefail
weftc=$1
include=$(cd "$(dirname "$0")/../../include" && pwd)
stored=$include/../tests/formats/stored
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# header FILE NAMESPACE NUMBER
header() {
  cat >"$1" <<CPP
#pragma once
#include <weft/kernel.hpp>
namespace $2 {
struct Layout { weft::MutStorage<weft::u32> out; };
template <weft::u32 N> void store(Layout res, weft::Invocation) { res.out[0] = N; }
inline constexpr weft::Compute<store<$3>, 1> step;
template <weft::u32 N> inline constexpr weft::Compute<store<N>, N> sized;
}
CPP
}

echo "Kernels of one name from two headers both keep their files:"
header fluid.hpp fluid 111
header cloth.hpp cloth 222
"$weftc" fluid.hpp --wgsl-dir out
[[ $(echo out/*) == "out/step.json out/step.wgsl" ]]
"$weftc" cloth.hpp --wgsl-dir out
"$weftc" fluid.hpp --wgsl-dir out
[[ $(echo out/*) == "out/cloth.step.json out/cloth.step.wgsl out/fluid.step.json out/fluid.step.wgsl" ]]
grep -q 111u out/fluid.step.wgsl
grep -q 222u out/cloth.step.wgsl

echo "One that cannot be told apart is refused:"
header other.hpp fluid 333
if "$weftc" other.hpp --wgsl-dir out 2>said; then exit 1; fi
grep "other.hpp and .*fluid.hpp both have a kernel 'fluid.step'" said
grep -q 111u out/fluid.step.wgsl

echo "A header is rewritten only if it changes:"
"$weftc" fluid.hpp -o fluid.weft.hpp
touch -d 2001-01-01 fluid.weft.hpp old
"$weftc" fluid.hpp -o fluid.weft.hpp --stamp stamp
[[ ! fluid.weft.hpp -nt old && stamp -nt old ]]
header fluid.hpp fluid 112
"$weftc" fluid.hpp -o fluid.weft.hpp
[[ fluid.weft.hpp -nt old ]]

echo "Doubles are exported only for naga:"
sed 's/res.out\[0\] = N;/res.out[0] *= 0.7;/' fluid.hpp >doubles.hpp
if "$weftc" doubles.hpp --wgsl-dir doubles 2>said; then exit 1; fi
grep "doubles.hpp:5:.*the first double is here" said
"$weftc" doubles.hpp --wgsl-dir doubles --for-naga
grep -q shader-f64 doubles/step.json

echo "Textures and draws are exported in format 2, and all else in format 1:"
"$weftc" "$stored/format2_export.hpp" --wgsl-dir drawn
for name in stamp mirror_vertex mirror_fragment; do diff "drawn/$name.json" "$stored/format2_export/$name.json"; done
grep '"format": 1,' out/fluid.step.json
sed 's/res.image.sample(res.sampler/res.depths.sample(res.sampler/; s/vec4f seen =/f32 seen =/' "$stored/format2_export.hpp" >depths.hpp
if "$weftc" depths.hpp --wgsl-dir depths 2>said; then exit 1; fi
grep "samples a texture of a depth format" said

compile() { "${CXX:-c++}" -std=c++20 -fsyntax-only -I "$include" "$@" main.cpp 2>said; }

echo "An instance that the header lacks, and -ffast-math, stop the build with advice:"
cat >main.cpp <<'CPP'
#include <weft/commands.hpp>
#include "fluid.weft.hpp"
void run(weft::Commands& list, weft::View<weft::u32> out) { list.dispatch_groups(fluid::sized<32>, {out}, 1); }
CPP
if compile; then exit 1; fi
grep -m 1 "instantiate it in its header" said
if compile -ffast-math -E; then exit 1; fi >/dev/null
grep -m 1 -e "-fno-fast-math" said

echo "So do a texture of another type, and a fragment function that takes other varyings:"
"$weftc" "$stored/format2_export.hpp" -o drawn.weft.hpp
for case in "Rgba8:" "u32:could not convert|no viable|no matching"; do
  cat >main.cpp <<CPP
#include <weft/commands.hpp>
#include "drawn.weft.hpp"
void run(weft::Commands& list, weft::Texture<weft::${case%%:*}> out) { list.dispatch_groups(stored::stamp, {out}, 1); }
CPP
  if [[ -z ${case#*:} ]]; then compile; elif compile; then exit 1; else grep -m 1 -E "${case#*:}|cannot convert" said; fi
done
sed 's/shade(Layout res, Varyings in)/shade(Layout res, Flat<Varyings> given)/; s/in\.uv/given.value.uv/g' "$stored/format2_export.hpp" >other.hpp
if "$weftc" other.hpp 2>said; then exit 1; fi
grep -m 1 "then what the vertex function returns" said

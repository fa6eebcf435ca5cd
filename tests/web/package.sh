#!/usr/bin/env bash
# Packs web/, installs it in a copy of examples/web outside the tree, and runs the cases and the page there.
# Usage: package.sh WEFTC PNG [CHROMIUM]. With WEFT_WEB_FOLDER, that folder is used and kept.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
export WEFTC=$1
project=${WEFT_WEB_FOLDER:-$(mktemp -d)}
[[ -n ${WEFT_WEB_FOLDER:-} ]] || trap 'rm -rf "$project"' EXIT
mkdir -p "$project" "$(dirname "$2")"
cp "$root"/examples/web/{*.ts,*.hpp,*.html,*.json} "$root"/tests/web/*.{mjs,ts,hpp} "$project"
(cd "$root/web" && npm pack --silent --pack-destination "$project")

cd "$project"
npm install --prefer-offline --no-audit --no-fund --silent ./weft-gpu-*.tgz
ln -sfn "$root"/tests/dawn/node_modules/{playwright-core,webgpu} node_modules
"$WEFTC" layouts.hpp --typescript layouts.ts
"$WEFTC" "$root/examples/particles/particles.hpp" --typescript particles.ts
awk '/^```/ { is_code = /ts$/; next } is_code' "$root/docs/web.md" >manual.ts
npm run --silent build
if [[ -d ${VK_DRIVER_FILES:-} ]]; then node in_dawn.mjs roomy; fi
if [[ -n ${3:-} ]]; then node in_chromium.mjs "$3" "$2"; fi

# shellcheck shell=bash
# Installs what ./run needs: system packages with apt, and the rest under .deps/.

wgpu_version=27.0.4.0

# shellcheck disable=SC2034 # read by name
{
  apt_library="g++ cmake ninja-build ccache libclang-19-dev libclang-cpp19-dev llvm-19-dev libboost-context-dev
    libfmt-dev libcli11-dev nlohmann-json3-dev libvulkan1 mesa-vulkan-drivers pkg-config libeigen3-dev
    libspectra-dev libyaml-cpp-dev libpolyclipping-dev
    libtomlplusplus-dev libhdf5-dev libgif-dev libstb-dev fonts-dejavu-core libqhull-dev libtinygltf-dev
    libcsv-dev libutf8proc-dev liburiparser-dev libglfw3-dev libgl-dev libimgui-dev"
  apt_test="python3-jsonschema libgtest-dev libgmock-dev librapidcheck-dev gdb xvfb xdotool libglx-mesa0 libgl1-mesa-dri x11-apps netpbm
    libopenmpi-dev openmpi-bin procps dpkg-dev file"
  apt_demo="clang-19"
  apt_bench="libbenchmark-dev libbullet-dev"
  apt_sanitizers="clang-19 libclang-rt-19-dev llvm-19"
  apt_lint="clang-format-19 shellcheck"
  brew_library="cmake ninja ccache llvm@19 boost fmt cli11 nlohmann-json pkg-config eigen tomlplusplus hdf5 giflib
    spectra yaml-cpp polyclipping libcsv utf8proc uriparser font-dejavu qhull glfw"
  brew_test="googletest node"
  brew_demo="llvm@19"
  brew_bench="google-benchmark"
  brew_sanitizers="llvm@19"
  brew_lint="shellcheck"
}

has() { command -v "$1" >/dev/null; }

is_known_system() {
  # shellcheck disable=SC1091
  [[ -r /etc/os-release && $(. /etc/os-release && echo "$ID ${VERSION_ID:-}") =~ ^(debian\ 12|ubuntu\ 24\.04)$ ]]
}

apt_install() {
  local missing=() package as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

conda_client() {
  local client
  for client in micromamba mamba conda; do
    if has "$client"; then
      echo "$client"
      return
    fi
  done
}

# conda_install FOLDER PACKAGE...
conda_install() {
  echo "Fetching from conda-forge: ${*:2}"
  "$(conda_client)" create -y -q -p "$1" --override-channels -c conda-forge "${@:2}" >/dev/null
}

# The makers' own release, for machines with no conda client. This way is untested.
download_wgpu() {
  local archive sum
  archive=wgpu-linux-$(uname -m)-release.zip
  case $(uname -m) in
    x86_64) sum=271481ef76fbf3ea09631a6079e9493636ecf813cd9c92306c44a1a452991ba1 ;;
    aarch64) sum=a2f22248200997b69373273b10d50a58164f6ed840877289f3e46bff317b134e ;;
    *) echo "wgpu-native has no release for $(uname -m)" >&2 && exit 1 ;;
  esac
  if ! has curl || ! has unzip; then apt_install curl ca-certificates unzip; fi
  echo "Fetching wgpu-native $wgpu_version from its makers' release"
  curl -fsSL -o "$1/$archive" "https://github.com/gfx-rs/wgpu-native/releases/download/v$wgpu_version/$archive"
  sha256sum --check --quiet <<<"$sum  $1/$archive"
  unzip -q "$1/$archive" -d "$1"
}

need_wgpu() {
  [[ ! -d .deps/wgpu ]] || return 0
  local work=$PWD/.deps/download
  rm -rf "$work"
  mkdir -p "$work/wgpu/lib" "$work/wgpu/include"
  if [[ -n $(conda_client) ]]; then
    conda_install "$work/all" "wgpu-native=$wgpu_version" webgpu-headers
  else
    mkdir "$work/all"
    download_wgpu "$work/all"
  fi
  # Only these: conda's folder also holds a libstdc++, which must stay off the run path.
  cp "$work/all/lib/libwgpu_native.so" "$work/wgpu/lib"
  find "$work/all/include" \( -name webgpu.h -o -name wgpu.h \) -exec cp {} "$work/wgpu/include" \;
  mv "$work/wgpu" .deps/wgpu
  rm -rf "$work"
}

# need GROUP...: library, demo, test, bench, sanitizers or lint.
need() {
  local group list apt=() brew=() words
  for group; do
    list=apt_$group && read -ra words <<<"${!list//$'\n'/ }" && apt+=("${words[@]}")
    list=brew_$group && read -ra words <<<"${!list//$'\n'/ }" && brew+=("${words[@]}")
  done
  if is_known_system; then
    # conda and apt can work side by side. Without conda, fetching wgpu-native may need apt itself.
    if [[ $1 == library && -n $(conda_client) ]]; then need_wgpu & fi
    apt_install "${apt[@]}"
    wait
    [[ $1 != library ]] || need_wgpu
  elif [[ ! -f build/build.ninja ]]; then
    cat >&2 <<TEXT
./run installs nothing except on Debian 12 and Ubuntu 24.04. Other systems are untested. You need these:
  by Debian's names: ${apt[*]}
  from Homebrew:     ${brew[*]}
  wgpu-native $wgpu_version, with its include/ and lib/ in .deps/wgpu
TEXT
  fi
}

# TypeScript's compiler, for the package in web/.
need_typescript() {
  if is_known_system && ! has npm; then apt_install nodejs npm; fi
  [[ -d web/node_modules/typescript ]] ||
    npm install --prefix web --no-package-lock --ignore-scripts --no-audit --no-fund --silent
}

# Dawn is the second judge of the WGSL. It runs on conda-forge's lavapipe, as it refuses Debian 12's.
need_dawn() {
  is_known_system || return 0
  need_typescript
  # Ubuntu has Chromium only as a snap; there the web page is not tested.
  if grep -q ^ID=debian /etc/os-release; then apt_install chromium; fi
  if [[ ! -d tests/dawn/node_modules/playwright-core ]]; then
    echo "Fetching from npm: webgpu (Dawn), gltf-validator, playwright-core, and typescript to check the scripts"
    npm install --prefix tests/dawn --no-package-lock --ignore-scripts --no-audit --no-fund --silent
  fi
  if [[ ! -d .deps/lavapipe/share/vulkan && -n $(conda_client) ]]; then
    rm -rf .deps/lavapipe
    conda_install "$PWD/.deps/lavapipe" mesa-lavapipe
  fi
}

# NVRTC judges the CUDA that Weft prints. The test needs version 13, which can leave out its optimisations.
need_nvrtc() {
  [[ ! -e /usr/local/cuda/lib64/libnvrtc.so.13 && ! -e .deps/nvrtc/lib/libnvrtc.so.13 && -n $(conda_client) ]] || return 0
  rm -rf .deps/nvrtc
  conda_install "$PWD/.deps/nvrtc" "cuda-nvrtc=13"
}

# Python 3.12, as the wheel is for its stable ABI, with what builds, tests and checks the package.
need_python() {
  [[ ! -d .deps/python/lib/python3.12/site-packages/jax && -n $(conda_client) ]] || return 0
  rm -rf .deps/python
  conda_install "$PWD/.deps/python" python=3.12 pip "nanobind>=2.12" scikit-build-core wheel auditwheel patchelf numpy \
    matplotlib-base ipython mpi4py mpich pytest mypy ruff jax "jaxlib=*=cpu*"
}

# Version 22 leaves the system's headers unchecked, and so takes a fraction of the time of Debian's.
need_clang_tidy() {
  if [[ ! -x .deps/clang-tools/bin/clang-tidy && -n $(conda_client) ]]; then
    rm -rf .deps/clang-tools
    conda_install "$PWD/.deps/clang-tools" "clang-tools=22" "clang-22"
  fi
  export CLANG_TIDY=$PWD/.deps/clang-tools/bin/clang-tidy
  if [[ ! -x $CLANG_TIDY ]]; then
    CLANG_TIDY=clang-tidy-19
    if is_known_system; then apt_install clang-tidy-19; fi
  fi
}

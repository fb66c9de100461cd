# shellcheck shell=bash
# The set-up that tests/run, examples/run, bench/run and .ci/run share. Source it. It writes only to
# standard error, so that a script's own output can be piped.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${WEFT_BUILD_DIR:-$root/build}
python=$build/venv/bin/python
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

# Installs those of the named Debian or Ubuntu packages that are missing. Elsewhere, it names them.
require_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "weft needs this system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# What the command needs. PoCL gives every machine an OpenCL device.
require_command_packages() {
  require_packages g++ cmake ninja-build libxsimd-dev libflatbuffers-dev libprotozero-dev \
    nlohmann-json3-dev libcli11-dev libstb-dev libzip-dev ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
}

# Makes the virtual environment that holds "$python".
require_python() {
  local requirements=$root/cmake/requirements.txt installed=$build/venv/requirements.txt
  cmp -s "$requirements" "$installed" && return
  require_packages python3-venv
  python3 -m venv "$build/venv"
  "$python" -m pip install --quiet --disable-pip-version-check --requirement "$requirements" >&2
  cp "$requirements" "$installed"
}

# Puts Emscripten and Node on the path. Debian's Emscripten is too old for C++20, so this takes conda-forge's.
require_emscripten() {
  command -v em++ >/dev/null && return
  if ! command -v micromamba >/dev/null; then
    echo "weft needs Emscripten 4 on the path, or micromamba with which to install it" >&2
    return 1
  fi
  local folder=$build/emscripten
  if [[ ! -e $folder/complete ]]; then
    micromamba create --yes --quiet --channel conda-forge --prefix "$folder" emscripten=4.0.9 >&2
    # That package asks for a Binaryen that lacks options which it passes.
    micromamba create --yes --quiet --channel conda-forge --prefix "$build/binaryen" binaryen=121 >&2
    touch "$folder/complete"
  fi
  export EM_BINARYEN_ROOT=$build/binaryen
  PATH=$folder/bin:$PATH
}

# Configures "$build". The options add to those of earlier calls, so all scripts share one build.
configure() {
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING "$@" >&2
}

build_targets() {
  cmake --build "$build" --parallel "$jobs" --target "$@" >&2
}

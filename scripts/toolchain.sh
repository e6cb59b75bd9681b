# shellcheck shell=sh
# Shared by ./rig, install.sh and .ci/run. The caller sets $root. Messages go to stderr.
: "${root:?}"
cache="${PI_RIG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pi-rig}"

note() { printf 'rig: %s\n' "$*" >&2; }

die() {
  note "$@"
  exit 1
}

# at_least VERSION MAJOR MINOR
at_least() {
  printf '%s\n' "${1#v}" | awk -F. -v major="$2" -v minor="$3" \
    '{ ok = $1 + 0 > major || ($1 + 0 == major && $2 + 0 >= minor) } END { exit !ok }'
}

node_is_current() { at_least "$("${1:-node}" --version 2>/dev/null)" 22 19; }

fetch_node_with_micromamba() {
  command -v micromamba >/dev/null || return 1
  note "getting Node 24 from conda-forge"
  micromamba create --quiet --yes --prefix "$cache/node" --override-channels --channel conda-forge 'nodejs=24' >&2
}

fetch_node_with_npm() {
  command -v npm >/dev/null || return 1
  note "getting Node 24 from npm"
  rm -rf "$cache/node"
  mkdir -p "$cache/node/bin"
  npm install --prefix "$cache/node" --no-audit --no-fund --loglevel=error node@24 >&2 &&
    ln -s ../node_modules/node/bin/node "$cache/node/bin/node"
}

# Puts a Node that Pi can run on first on PATH, fetching a private one if need be.
use_current_node() {
  node_is_current && return
  found="Node $(node --version 2>/dev/null) is older than 22.19"
  command -v node >/dev/null || found="Node is not installed"
  note "$found; using a private one in $cache/node"
  if ! node_is_current "$cache/node/bin/node"; then
    rm -rf "$cache/node"
    mkdir -p "$cache"
    fetch_node_with_micromamba || fetch_node_with_npm || true
    node_is_current "$cache/node/bin/node" ||
      die "could not get Node through micromamba or npm. Install Node 22.19 or newer from https://nodejs.org and try again."
  fi
  PATH="$cache/node/bin:$PATH"
  export PATH
}

# fetch_pi VERSION FOLDER
fetch_pi() {
  mkdir -p "$2"
  npm install --prefix "$2" --ignore-scripts --no-audit --no-fund --loglevel=error "@earendil-works/pi-coding-agent@$1" >&2 ||
    die "npm could not install Pi $1; its message is above."
  note "testing in Pi $("$2/node_modules/.bin/pi" --version 2>&1)"
}

dependencies_are_current() {
  [ "$(cat "$root/node_modules/.pi-rig-lock" 2>/dev/null)" = "$(cksum <"$root/package-lock.json")" ]
}

build_is_current() {
  bundle="$root/dist/bundle/rig.cjs"
  [ -f "$bundle" ] &&
    [ -z "$(find "$root/src" "$root/assets" "$root/scripts" "$root/package.json" -newer "$bundle" | head -n 1)" ]
}

# Installs and builds whatever has changed.
prepare_checkout() {
  if ! dependencies_are_current; then
    note "installing dependencies"
    (cd "$root" && npm install --include=dev --no-save --ignore-scripts --no-audit --no-fund --loglevel=error >&2) ||
      die "npm could not install the dependencies; its message is above. Check your connection and try again."
    cksum <"$root/package-lock.json" >"$root/node_modules/.pi-rig-lock"
  fi
  build_is_current || node "$root/scripts/build.ts" >&2 || die "the build failed; its message is above."
}

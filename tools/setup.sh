# shellcheck shell=bash
# What tools/quickstart, tools/check and .ci/run share. They source it from the checkout's root.

# Debian 12's names.
build_packages=(
  g++ meson ninja-build pkgconf python3
  libprotobuf-dev libfmt-dev libsimdjson-dev libxxhash-dev libcli11-dev libxbyak-dev
  zlib1g-dev libzstd-dev liblz4-dev libisal-dev libre2-dev tzdata libcurl4-openssl-dev
)
test_packages=(catch2 fish groff-base lz4 protobuf-compiler xxd xxhash zsh zstd)

# Meson uses ccache when it is there. With these, one checkout's objects serve another.
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD} CCACHE_NOHASHDIR=1

install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here, so these or their equivalents must already be installed: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -x installed >/dev/null || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing with apt-get: ${missing[*]}"
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}

install_for_build() { install_missing "${build_packages[@]}"; }
install_for_tests() { install_missing "${build_packages[@]}" "${test_packages[@]}"; }

# usage: conda_prefix NAME PACKAGE...
# Prints the folder of the cache that has these packages of conda-forge, and makes it if need be.
conda_prefix() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/dynmsg/$1
  shift
  if [ ! -f "$prefix/packages" ] || [ "$(<"$prefix/packages")" != "$*" ]; then
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2 || return
    echo "$*" >"$prefix/packages"
  fi
  echo "$prefix"
}

# Sources are compiled in batches, since most of a single file's time goes to standard headers.
unity=(-Dunity=on -Dunity_size=16)

# Sets up the folder `build`, or gives the Meson options to the one that is there.
configure() {
  if [ ! -f build/build.ninja ]; then
    meson setup build "${unity[@]}" "$@"
  elif [ $# -gt 0 ]; then
    meson configure build "$@"
  fi
}

# Prints the options that shape the objects in `build`, one a line. Another build that is given
# them finds those objects in ccache.
options_of_build() {
  meson configure build |
    awk '$1 ~ /^(buildtype|b_ndebug|werror|unity|unity_size)$/ { print "-D" $1 "=" $2 }'
}

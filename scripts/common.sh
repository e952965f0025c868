# shellcheck shell=bash
# Sourced by the other scripts: what to install, and how to build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034  # for the scripts that source this
build_folder=${MEMBERBENCH_BUILD:-$root/build}
check_folder=$root/build/check

suite_packages=(
  g++ cmake ninja-build git
  libabsl-dev libarchive-dev libbenchmark-dev libcli11-dev libcsv-dev libfmt-dev libicu-dev libxxhash-dev
  libsimdjson-dev nlohmann-json3-dev robin-map-dev
  libbloom-dev libcuckoo-dev libhat-trie-dev libjudy-dev libleveldb-dev libmarisa-dev libtbb-dev
  libhiredis-dev libmemcached-dev libmongoc-dev libpq-dev libsqlite3-dev liburiparser-dev pkg-config
  python3-fastjsonschema python3-jinja2 python3-matplotlib
)

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# Boost 1.81 would displace Debian's default Boost, so whoever has that keeps it, and does without
# the contender boost_flat_set.
is_installed libboost1.74-dev || suite_packages+=(libboost1.81-dev)

# On Debian 12, installs those of the packages that are missing. Elsewhere CMake names what is.
install_packages() {
  grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release || return 0
  local package missing=() as_root=()
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null; then
      echo "Install these as root, then run this again: apt-get install ${missing[*]}" >&2
      return 2
    fi
  fi
  echo "Installing ${missing[*]}" >&2
  # Standard input may hold the user's keys, and standard output is for the table.
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends --no-remove "${missing[@]}" </dev/null >&2
}

# build FOLDER TARGET [CMAKE_OPTION...]
build() {
  local folder=$1 target=$2 generator=()
  shift 2
  if ! command -v cmake >/dev/null; then
    echo "CMake 3.22 or later and a C++20 compiler are missing." >&2
    return 2
  fi
  [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null && generator=(-G Ninja)
  cmake -S "$root" -B "$folder" "${generator[@]}" --log-level=WARNING "$@" >/dev/null &&
    cmake --build "$folder" --target "$target" --parallel "$(nproc)" </dev/null >&2
}

# build_for_checks TARGET: for a fixed instruction set, so that counts of instructions agree between
# machines and Valgrind can run the result.
build_for_checks() {
  local cpu=-DMEMBERBENCH_PORTABLE=ON
  grep -qw avx2 /proc/cpuinfo && cpu=-DMEMBERBENCH_ARCH=x86-64-v3
  build "$check_folder" "$1" "$cpu" "${@:2}"
}

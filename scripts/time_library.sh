#!/usr/bin/env bash
# Usage: time_library.sh [KEYS]
# Times the library as users' programs get it, on KEYS usernames, 10000000 by default: opening against
# building, and a plain -O2 against -march=native. The variable CXX names the compiler.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_packages "${suite_packages[@]}"
build "$build_folder" run_bench
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$build_folder/run_bench" generate --dataset $((2 * ${1:-10000000})) >keys.txt
sources=$root/benchmarks/library
compile() { "${CXX:-g++}" -std=c++20 -O2 -I "$root" "$@"; }
compile -march=native -Dmemberbench=memberbench_native -c "$sources/structures.cpp" -o native.o
compile "$sources/main.cpp" "$sources/structures.cpp" native.o -o time_library
./time_library keys.txt .

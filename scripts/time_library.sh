#!/usr/bin/env bash
# Usage: time_library.sh [KEYS]
# Times the library as users' programs get it, with a plain -O2 and with -march=native, on KEYS
# usernames, 10000000 by default. The two programs take turns, and each figure is a median. The variable
# CXX names the compiler.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_packages "${suite_packages[@]}"
build "$build_folder" run_bench
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$build_folder/run_bench" generate --dataset $((2 * ${1:-10000000})) >keys.txt
compile() { "${CXX:-g++}" -std=c++20 -O2 -I "$root" "$root/benchmarks/library/main.cpp" "$@"; }
compile -o plain
compile -o native -march=native

for _ in 1 2 3; do
  for program in plain native; do "./$program" keys.txt . | sed "s/\$/ $program/"; done
done | sort -k1,2 -k4,4r -k3,3g | awk '
  BEGIN { printf "%-16s %-16s %9s %9s %6s\n", "structure", "figure", "plain", "native", "ratio" }
  NR % 6 == 2 { plain = $3 }
  NR % 6 == 5 { printf "%-16s %-16s %9.2f %9.2f %6.2f\n", $1, $2, plain, $3, plain / $3 }'

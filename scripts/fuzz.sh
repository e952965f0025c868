#!/usr/bin/env bash
# Usage: fuzz.sh [SECONDS]
# Runs libFuzzer on the readers of keys, sizes, results and saved structures, for a minute each by
# default. An input that finds a fault is saved among the test cases in tests/fuzz.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_packages "${suite_packages[@]}" clang-16 libclang-rt-16-dev
folder=$root/build/fuzz
CXX=clang++-16 build "$folder" fuzzers -DMEMBERBENCH_FUZZ=ON
for reader in keys sizes results saved; do
  mkdir -p "$folder/corpus/$reader"
  [[ $reader != saved ]] || cp "$root"/tests/structures/frozen/*.mbs "$folder/corpus/saved"
  "$folder/tests/fuzz/fuzz_$reader" -max_total_time="${1:-60}" -timeout=10 -verbosity=0 \
    -print_final_stats=1 -artifact_prefix="$root/tests/fuzz/$reader/" \
    "$folder/corpus/$reader" "$root/tests/fuzz/$reader"
done

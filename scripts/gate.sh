#!/usr/bin/env bash
# Checks memory, false positives, correctness and instructions per lookup against the committed
# baseline. With --refresh, writes a new baseline instead.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if [[ $* != "" && $* != --refresh ]]; then
  echo "Usage: gate.sh [--refresh]" >&2
  exit 2
fi
install_packages "${suite_packages[@]}" valgrind
build_for_checks run_bench
"$check_folder/run_bench" gate "$root/results/baseline.json" "$@"

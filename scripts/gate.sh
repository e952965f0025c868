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

baseline=$root/results/baseline.json
result=$check_folder/gate.json
ours=bloom,blocked_bloom,binary_fuse,cuckoo_filter,counting_bloom
ours+=,packed_set,static_tree,sorted_vector,radix_trie,trie
"$check_folder/run_bench" --dataset 100k --structures "$ours" --workloads mixed,churn \
  --modes loop,batch --instructions --repetitions 1 --pass-seconds 0.001 --out "$result" >/dev/null

if [[ $* == --refresh ]]; then
  cp "$result" "$baseline"
  echo "Wrote $baseline"
else
  "$check_folder/run_bench" compare "$baseline" "$result" --no-time
fi

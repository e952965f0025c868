#!/usr/bin/env bash
# Usage: race_memberset.sh [KEYS]
# Races memberset against grep -Fxf and DCSO's bloom: building a set of KEYS usernames, 10000000 by
# default, and then one query and KEYS queries, of which half are present. The variables FPR and RUNS
# set the filters' rate, 0.01 by default, and how often each command is timed, 3 by default.
# grep takes minutes, so it is timed once.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

keys=${1:-10000000}
fpr=${FPR:-0.01}
if [[ ! $keys =~ ^[1-9][0-9]+$ ]]; then
  echo "KEYS must be a whole number from 10 up, such as 1000000." >&2
  exit 2
fi
install_packages "${suite_packages[@]}" hyperfine golang-github-dcso-bloom-cli
build "$build_folder" run_bench
build "$build_folder" memberset
PATH=$(realpath "$build_folder"):$PATH
export LC_ALL=C # This is grep's fastest locale.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
run_bench generate --dataset $((keys + keys / 2)) | shuf >all.txt
head -n "$keys" all.txt >keys.txt
tail -n "$keys" all.txt | shuf >queries.txt
head -n 1 keys.txt >query.txt

race() { hyperfine --warmup 1 --runs "${RUNS:-3}" "$@"; }

echo "== Building"
race "memberset build --keys keys.txt --structure packed_set --out packed_set.set" \
  "memberset build --keys keys.txt --structure blocked_bloom --fpr $fpr --out blocked_bloom.set" \
  "memberset build --keys keys.txt --structure binary_fuse --fpr $fpr --out binary_fuse.set" \
  "bloom create -p $fpr -n $keys dcso.set <keys.txt"

# The answers go to files, since grep stops at its first match if they go to /dev/null.
for input in query.txt queries.txt; do
  echo "== Lines to look up: $(wc -l <$input)"
  hyperfine --runs 1 "grep -Fxf keys.txt <$input >grep.out"
  race "bloom check dcso.set <$input >dcso.out" \
    "memberset query packed_set.set <$input >packed_set.out" \
    "memberset query blocked_bloom.set <$input >blocked_bloom.out" \
    "memberset query binary_fuse.set <$input >binary_fuse.out"
done

echo "== Answers"
cmp grep.out packed_set.out
echo "packed_set agrees with grep on all $(wc -l <grep.out) lines."
for filter in blocked_bloom binary_fuse dcso; do
  memberset query packed_set.set <$filter.out | cmp grep.out -
  false_positives=$(($(wc -l <$filter.out) - $(wc -l <grep.out)))
  echo "$filter misses none, adds $false_positives, and takes $(wc -c <$filter.set) bytes."
done

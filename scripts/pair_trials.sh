#!/usr/bin/env bash
# Usage: pair_trials.sh [COUNT]
# Measures 'run_bench pair' itself on this machine: how often it calls a build worse than itself, and
# how often it catches one of four structures made 15% slower. COUNT is 20 by default, and each trial
# takes up to two minutes.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_packages "${suite_packages[@]}" libgtest-dev librapidcheck-dev
build_for_checks planted_bench -DMEMBERBENCH_TESTS=ON
program=$check_folder/tests/planted_bench
slowed=$check_folder/tests/slowed_bench
names=(filter set tree radix)
compare_with() { "$program" pair "$program" "$1" --structures filter,set,tree,radix 2>/dev/null; }

alarms=0
caught=0
for ((trial = 0; trial < ${1:-20}; ++trial)); do
  victim=${names[trial % 4]}
  printf '#!/usr/bin/env bash\nPLANT=%s:time exec %q "$@"\n' "$victim" "$program" >"$slowed"
  chmod +x "$slowed"
  compare_with "$program" || ((++alarms))
  table=$(compare_with "$slowed") || true
  echo "$table"
  grep -q "^$victim/.* worse$" <<<"$table" && ((++caught))
  echo "After $((trial + 1)) trials: $alarms false alarms, $caught slowdowns caught."
done

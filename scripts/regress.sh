#!/usr/bin/env bash
# Usage: regress.sh REF [OPTION...]
# Builds that commit and the working tree, and compares them by alternating short runs. The options
# are those of 'run_bench pair'.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if (($# == 0)) || [[ $1 == -* ]]; then
  sed -n '2,4s/^# //p' "$0" >&2
  exit 2
fi
if ! commit=$(git -C "$root" rev-parse --quiet --verify "$1^{commit}"); then
  echo "regress.sh: there is no commit '$1'" >&2
  exit 2
fi
shift
install_packages "${suite_packages[@]}"

# A repository of its own, so that the working tree's is left alone. It is kept, and a checkout
# touches only the files that differ, so the next commit builds quickly.
base=$build_folder/regress
[[ -d $base/source/.git ]] || git init --quiet "$base/source"
git -C "$base/source" fetch --quiet --depth 1 "$root" "$commit"
git -C "$base/source" checkout --quiet --force --detach "$commit"

# Both are configured alike. A build that fails is bad input, not a regression.
build "$build_folder" run_bench || exit 2
mapfile -t settings < <(grep -E '^(MEMBERBENCH_(ARCH|PORTABLE)|CMAKE_BUILD_TYPE|CMAKE_CXX_FLAGS):' \
  "$build_folder/CMakeCache.txt")
compiler=$(sed -n 's/^CMAKE_CXX_COMPILER:[A-Z]*=//p' "$build_folder/CMakeCache.txt")
CXX=$compiler root=$base/source build "$base/build" run_bench "${settings[@]/#/-D}" || exit 2

exec "$build_folder/run_bench" pair "$base/build/run_bench" "$build_folder/run_bench" "$@"

#!/usr/bin/env bash
# Installs what is missing, builds run_bench, runs it with these arguments and draws the plots.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# A server is installed only if a store of its kind is asked for, and no URL is given for it.
servers=()
asked=
previous=
for argument; do
  [[ $previous == --structures || $argument == --structures=* ]] && asked+=,${argument#--structures=},
  previous=$argument
done
for package in postgresql redis-server memcached; do
  kind=${package%-server}
  kind=${kind%ql}
  url=MEMBERBENCH_${kind^^}_URL
  if [[ $asked =~ [,+]($kind|stores,|all,) && $* != *--$kind*-url* && -z ${!url:-} ]]; then
    servers+=("$package")
  fi
done

install_packages "${suite_packages[@]}" "${servers[@]}"
build "$root/build" run_bench

written=$(mktemp)
trap 'rm -f "$written"' EXIT
status=0
MEMBERBENCH_PATHS_TO=$written "$root/build/run_bench" "$@" || status=$?

mapfile -t results <"$written"
if ((${#results[@]} > 0 && status <= 1)); then
  "$root/scripts/plot.py" "--out=${results[0]%.json}-plots" -- "${results[@]}" >&2
fi
exit "$status"

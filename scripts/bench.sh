#!/usr/bin/env bash
# Installs what is missing, builds the programs, runs run_bench with these arguments and draws the report.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# A server is installed only if a store of its kind is asked for, and no URL is given for it.
extras=()
asked=
previous=
for argument; do
  [[ $previous == --structures || $argument == --structures=* ]] && asked+=,${argument#--structures=},
  previous=$argument
done
needs_server() {
  local pattern="[,+]($2|stores|all)[,:]"
  local url=MEMBERBENCH_${1^^}_URL
  [[ $asked =~ $pattern && $given != *--${1/_/-}-url* && -z ${!url:-} ]]
}
given=$*
needs_server postgres 'postgres_[a-z]+' && extras+=(postgresql)
needs_server redis 'redis_(set|hash|bloom)' && extras+=(redis-server)
needs_server redis_cluster redis_cluster && extras+=(redis-server)
needs_server memcached memcached && extras+=(memcached)
[[ $given == *--instructions* ]] && extras+=(valgrind)

# Sends a command's output to standard error, or drops it if that is closed, full or cut off.
logged() {
  if [[ -t 2 ]]; then "$@" >&2; else "$@" 2>&1 | { cat >&2 || cat >/dev/null; }; fi
}

logged install_packages "${suite_packages[@]}" "${extras[@]}"
logged build "$build_folder" run_bench
logged build "$build_folder" memberset

written=$(mktemp)
trap 'rm -f "$written"' EXIT
status=0
MEMBERBENCH_PATHS_TO=$written "$build_folder/run_bench" "$@" || status=$?

mapfile -t results <"$written"
if ((${#results[@]} > 0 && status <= 1)); then
  logged "$root/scripts/plot.py" "--out=${results[0]%.json}-plots" -- "${results[@]}"
fi
exit "$status"

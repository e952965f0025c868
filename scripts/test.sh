#!/usr/bin/env bash
# Installs what is missing, then runs every test and linter, or only the steps named:
#   unit        the C++ tests, in the build that run_bench comes from
#   cli         run_bench and the scripts, as users call them
#   sanitizers  the structures' tests under ASan and UBSan, for this CPU and in a portable build
#   lint        clang-format, clang-tidy, ruff, mypy and shellcheck
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

build_with_tests() { build "$1" all -DMEMBERBENCH_TESTS=ON "${@:2}"; }
run_ctest() { ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error; }

step_unit() {
  build_with_tests build
  run_ctest build
}

step_cli() {
  build_with_tests build
  /usr/bin/python3 -m pytest -q tests/cli
}

step_sanitizers() {
  local portable
  for portable in OFF ON; do
    build_with_tests "build/sanitize-portable-${portable,,}" -DMEMBERBENCH_SUITE=OFF \
      -DMEMBERBENCH_SANITIZE=ON -DMEMBERBENCH_PORTABLE=$portable
    run_ctest "build/sanitize-portable-${portable,,}"
  done
}

# Debian 12 has no ruff; conda-forge does.
run_ruff() {
  local PATH=$PATH:$root/build/ruff/bin
  if ! command -v ruff >/dev/null && command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$root/build/ruff" --channel conda-forge ruff
  fi
  if ! command -v ruff >/dev/null; then
    echo "ruff was NOT run: install it, or micromamba, which this script would get it with." >&2
    [[ -z ${CI:-} ]]
    return
  fi
  ruff check scripts tests
  ruff format --check scripts tests
}

step_lint() {
  build build memberbench_build_info -DMEMBERBENCH_TESTS=ON
  find structures datasets benchmarks tests \( -name '*.h' -o -name '*.cpp' \) -print0 |
    xargs -0 clang-format-16 --dry-run --Werror
  shellcheck --external-sources scripts/*.sh .ci/run
  run_ruff
  /usr/bin/python3 -m mypy scripts
  if ! run-clang-tidy-16 -p build -j "$(nproc)" -quiet >build/clang-tidy.log 2>&1; then
    grep -Ev '^clang-tidy|warnings? generated' build/clang-tidy.log
    return 1
  fi
}

(($# > 0)) || set -- unit cli sanitizers lint
for step; do
  if ! declare -F "step_$step" >/dev/null; then
    echo "There is no step '$step'; choose from unit, cli, sanitizers, lint." >&2
    exit 2
  fi
done
install_packages "${suite_packages[@]}" libgtest-dev librapidcheck-dev wamerican-insane \
  python3-pytest python3-jsonschema mypy clang-format-16 clang-tidy-16 shellcheck
for step; do
  echo "== $step, at $SECONDS s"
  "step_$step"
done
echo "== all passed in $SECONDS s"

#!/usr/bin/env bash
# Installs what is missing, then runs every test and linter, or only the steps named:
#   unit        the C++ tests
#   cli         run_bench, the report, the scripts and the installation, as users call them
#   gate        memory, false positives and instructions, against the baseline
#   sanitizers  the tests of the structures and of the file readers, under ASan, UBSan and TSan
#   lint        clang-format, clang-tidy, ruff, mypy, shellcheck and actionlint
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

run_ctest() { ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"; }

step_unit() {
  build_for_checks unit_tests -DMEMBERBENCH_TESTS=ON
  run_ctest "$check_folder"
}

step_cli() {
  build_for_checks all -DMEMBERBENCH_TESTS=ON
  /usr/bin/python3 -m pytest -q --numprocesses 2 --dist loadfile tests/cli
}

step_gate() { scripts/gate.sh; }

step_sanitizers() {
  local options=(-DMEMBERBENCH_SUITE=OFF -DMEMBERBENCH_TESTS=ON -DMEMBERBENCH_SANITIZE=ON)
  build build/sanitize-native all "${options[@]}"
  run_ctest build/sanitize-native
  # These tests reach every vector operation, here in the form that a CPU without AVX2 runs.
  options+=(-DMEMBERBENCH_PORTABLE=ON -DCMAKE_CXX_FLAGS=-DMEMBERBENCH_NO_DISPATCH)
  build build/sanitize-portable conformance_test "${options[@]}"
  build build/sanitize-portable layouts_test "${options[@]}"
  run_ctest build/sanitize-portable --tests-regex 'conformance_test|layouts_test'
  build build/sanitize-threads threads_test -DMEMBERBENCH_SUITE=OFF -DMEMBERBENCH_TESTS=ON \
    -DCMAKE_CXX_FLAGS=-fsanitize=thread -DCMAKE_CXX_FLAGS_RELEASE='-O1 -g1'
  run_ctest build/sanitize-threads --tests-regex threads_test
  build build/sanitize-readers readers_test -DMEMBERBENCH_TESTS=ON -DMEMBERBENCH_SANITIZE=ON
  run_ctest build/sanitize-readers --tests-regex readers_test
}

# from_conda_forge PROGRAM PACKAGE: for what Debian 12 lacks. Fails if the program is not to be had.
from_conda_forge() {
  local prefix=$root/build/conda/$2
  PATH=$PATH:$prefix/bin
  if ! command -v "$1" >/dev/null && command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$2"
  fi
  command -v "$1" >/dev/null && return
  echo "What needs $1 is NOT run: install it, or micromamba, which this script would use." >&2
  [[ -z ${CI:-} ]] || exit 1
  return 1
}

run_ruff() {
  from_conda_forge ruff ruff || return 0
  ruff check scripts tests
  ruff format --check scripts tests
}

step_lint() {
  build_for_checks memberbench_update_commit -DMEMBERBENCH_TESTS=ON
  find structures datasets benchmarks tools examples tests \( -name '*.h' -o -name '*.cpp' \) -print0 |
    xargs -0 clang-format-16 --dry-run --Werror
  shellcheck --external-sources scripts/*.sh .ci/run
  run_ruff
  if from_conda_forge actionlint actionlint; then actionlint .github/workflows/*.yml; fi
  /usr/bin/python3 -m mypy scripts
  # The sources that CMake writes for our contenders only include headers that others include too.
  if ! run-clang-tidy-16 -p "$check_folder" -j "$(nproc)" -quiet "^(?!$check_folder/.*/ours/)" \
    >build/clang-tidy.log 2>&1; then
    grep -Ev '^clang-tidy|warnings? generated' build/clang-tidy.log
    return 1
  fi
}

(($# > 0)) || set -- unit cli gate sanitizers lint
for step; do
  if ! declare -F "step_$step" >/dev/null; then
    echo "There is no step '$step'; choose from unit, cli, gate, sanitizers, lint." >&2
    exit 2
  fi
done
install_packages "${suite_packages[@]}" libgtest-dev librapidcheck-dev wamerican-insane \
  python3-pytest python3-pytest-xdist python3-jsonschema python3-selenium chromium-driver valgrind \
  clang-16 g++-aarch64-linux-gnu qemu-user mypy clang-format-16 clang-tidy-16 shellcheck \
  postgresql pgbouncer redis-server memcached python3-pymongo bzip2 libarchive-tools lz4 xz-utils zstd
from_conda_forge mongod mongodb || true
for step; do
  echo "== $step, at $SECONDS s"
  "step_$step"
done
echo "== all passed in $SECONDS s"

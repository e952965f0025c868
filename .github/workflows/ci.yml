name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-latest
    container: {image: "debian:12", options: --init}
    timeout-minutes: 40
    steps:
      - name: Install what the actions need
        run: apt-get update -qq && apt-get install -y -qq bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  paired:
    name: Paired comparison
    runs-on: ubuntu-latest
    container: {image: "debian:12", options: --init}
    timeout-minutes: 30
    steps:
      - name: Install what the actions need
        run: apt-get update -qq && apt-get install -y -qq ca-certificates git
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      # A pull request is checked out as a merge, whose first parent is its base.
      - name: Compare with the commit before
        run: |
          git config --global --add safe.directory '*'
          scripts/regress.sh HEAD^ --seconds 300 --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

  history:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    container: {image: "debian:12", options: --init}
    timeout-minutes: 30
    concurrency: history
    permissions:
      contents: write
    steps:
      - name: Install what the actions need
        run: apt-get update -qq && apt-get install -y -qq ca-certificates git
      - uses: actions/checkout@v4
      - name: Measure
        run: |
          git config --global --add safe.directory '*'
          scripts/bench.sh --dataset 1m --out results/run.json
          build/run_bench export results/run.json --format markdown >>"$GITHUB_STEP_SUMMARY"
      - name: Add the result to the branch bench-history
        run: |
          if git fetch --depth 1 origin bench-history; then
            git worktree add --detach build/history FETCH_HEAD
          else
            git worktree add --detach build/history
            git -C build/history switch --orphan bench-history
          fi
          cd build/history
          cp ../../results/run.json "$(date -u +%Y%m%d-%H%M%S)-$GITHUB_SHA.json"
          git add .
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit --message "Measure $GITHUB_SHA"
          git push origin HEAD:refs/heads/bench-history
      - name: Draw the history
        run: printf '%s\n' build/history/*.json | tail -n 100 | xargs scripts/plot.py --out report
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: report

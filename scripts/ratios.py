#!/usr/bin/python3
"""Prints, as Markdown, how our structures compare with the best of their peers.

A time is the peer's over ours, round by round, as `run_bench export --format ratios` gives it, so
above 1 is a win. The peer is the fastest in that workload and mode, with any parameters; against
batch, it is the fastest in any mode. Memory is ours over the smallest peer's, so below 1 is a win.
"""

import argparse
import csv
import os
import subprocess
import sys
from pathlib import Path

from report.results import MODES, ResultError, RowId, Run, load

BUILD = Path(os.environ.get("MEMBERBENCH_BUILD", Path(__file__).parents[1] / "build"))
HASH_SETS = "absl_flat_hash_set absl_arena_set boost_flat_set tsl_robin_set std_unordered_set"
PEERS = {
    "packed_set": HASH_SETS,
    "compact_set": HASH_SETS,
    "static_tree": "sorted_vector sorted_offsets red_black_tree absl_btree_set avl_tree",
    "compressed_tree": "marisa_trie",
    "radix_trie": "judy hat_trie marisa_trie",
    "blocked_bloom": "boost_bloom libbloom leveldb_bloom",
}


def cells(path: Path, run: Run, name: str, workloads: list[str]) -> list[str]:
    command = [str(BUILD / "run_bench"), "export", "--format", "ratios", "--", str(path)]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    speedups = {(row, rival): value for row, rival, value in csv.reader(lines.splitlines())}
    ours = run.structures[name]
    peers = {
        peer: each
        for peer, each in run.structures.items()
        if peer.split(":")[0] in PEERS[name].split()
        and each["fpr"]["target"] == ours["fpr"]["target"]
    }

    def speedup(workload: str, mode: str) -> str:
        modes = MODES if mode == "batch" else (mode,)
        rivals = {RowId(peer, workload, each) for peer in peers for each in modes} & run.rows.keys()
        if RowId(name, workload, mode) not in run.rows or not rivals:
            return "-"
        best = min(rivals, key=lambda rival: run.rows[rival].time)
        return f"{float(speedups[f'{name}/{workload}/{mode}', '/'.join(best[:3])]):.2f}"

    def cost(field: str, power: int) -> str:
        least = min((each[field] for each in peers.values()), default=0)
        return f"{(ours[field] / least) ** power:.2f}" if least else "-"

    source = run.document["dataset"]["source"].removeprefix("generated ").split(", seed")[0]
    source = "".join(c if c.isalnum() or c in " .-" else "_" for c in source)
    times = [" / ".join(speedup(workload, mode) for mode in MODES) for workload in workloads]
    title = f"{run.keys:,} `{source}`{' (busy)' * run.busy}"
    return [title, *times, cost("build_seconds", -1), cost("memory_bytes", 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    runs = {path: run for path in parser.parse_args().results if isinstance(run := load(path), Run)}
    workloads = list(dict.fromkeys(each for run in runs.values() for each in run.workloads))
    print("Times are serial / loop / batch.")
    for name in PEERS:
        lines = [
            cells(*each, name, workloads) for each in runs.items() if name in each[1].structures
        ]
        header = [[f"`{name}`", *workloads, "build", "memory"], ["---"] * (len(workloads) + 3)]
        if lines:
            print("", *(f"| {' | '.join(line)} |" for line in header + lines), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except (ResultError, OSError, subprocess.CalledProcessError) as error:
        print(f"ratios.py: {error}", file=sys.stderr)
        sys.exit(2)

#!/usr/bin/python3
"""Prints, as Markdown, how our structures compare with the best of their peers.

A time is the peer's over ours, round by round, so above 1 is a win. The peer is the fastest in
that workload and mode; against batch, the fastest in any mode. Memory is ours over the named
peer's, so below 1 is a win.
"""

import argparse
import sys
from pathlib import Path
from typing import NamedTuple

from report.results import MODES, ResultError, RowId, Run, load_runs


class Rivals(NamedTuple):
    peers: tuple[str, ...]
    memory_peer: str


RIVALS = {
    "packed_set": Rivals(
        (
            "absl_flat_hash_set",
            "absl_arena_set",
            "boost_flat_set",
            "tsl_robin_set",
            "std_unordered_set",
        ),
        "absl_arena_set",
    ),
    "static_tree": Rivals(
        ("sorted_vector", "sorted_offsets", "red_black_tree", "absl_btree_set", "avl_tree"),
        "sorted_offsets",
    ),
    "radix_trie": Rivals(("judy", "hat_trie", "marisa_trie"), "judy"),
    "blocked_bloom": Rivals(("boost_bloom", "libbloom", "leveldb_bloom"), "boost_bloom"),
}


def speedup(run: Run, ours: RowId, peers: tuple[str, ...]) -> str:
    modes = MODES if ours.mode == "batch" else (ours.mode,)
    rivals = [RowId(peer, ours.workload, mode) for peer in peers for mode in modes]
    rows = [run.rows[rival] for rival in rivals if rival in run.rows]
    if ours not in run.rows or not rows:
        return "-"
    return f"{run.rows[ours].speedup_over(min(rows, key=lambda row: row.time)):.2f}"


def costs(run: Run, name: str, rivals: Rivals) -> list[str]:
    ours = run.structures[name]
    builds = [run.structures[p]["build_seconds"] for p in rivals.peers if p in run.structures]
    peer = run.structures.get(rivals.memory_peer)
    return [
        f"{min(builds) / ours['build_seconds']:.2f}" if builds else "-",
        f"{ours['memory_bytes'] / peer['memory_bytes']:.2f}"
        if peer and peer["memory_bytes"]
        else "-",
    ]


def table(runs: list[Run], name: str, rivals: Rivals) -> list[list[str]]:
    workloads = list(dict.fromkeys(workload for run in runs for workload in run.workloads))
    lines = [[f"`{name}`", *workloads, "build", "memory"], ["---"] * (len(workloads) + 3)]
    for run in runs:
        if name not in run.structures:
            continue
        cells = [
            " / ".join(speedup(run, RowId(name, workload, mode), rivals.peers) for mode in MODES)
            for workload in workloads
        ]
        source = run.document["dataset"]["source"].removeprefix("generated ").split(", seed")[0]
        source = "".join(c if c.isalnum() or c in " .-" else "_" for c in source)
        cells = [cell.removesuffix(" / -").removesuffix(" / -") for cell in cells]
        lines.append([f"{run.keys:,} `{source}`", *cells, *costs(run, name, rivals)])
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    try:
        runs = load_runs(parser.parse_args().results)
    except ResultError as error:
        print(f"ratios.py: {error}", file=sys.stderr)
        return 2
    print("Times are serial / loop / batch.")
    for name, rivals in RIVALS.items():
        if any(name in run.structures for run in runs):
            print()
            for cells in table(runs, name, rivals):
                print(f"| {' | '.join(cells)} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())

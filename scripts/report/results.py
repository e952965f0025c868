"""Result files, as docs/results.md describes them."""

import json
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

SCHEMA_VERSION = 1
MODES = ("serial", "loop", "batch")

Json = dict[str, Any]


class ResultError(Exception):
    """A file that cannot be used. The message is one line that names the cause."""


class RowId(NamedTuple):
    structure: str
    workload: str
    mode: str
    threads: int = 1


@dataclass
class Row:
    median: Json
    rounds: list[Json]

    @property
    def time(self) -> float:
        return float(self.median["real_time"])

    def speedup_over(self, other: "Row") -> float:
        """The median of the other's time over this one's, round by round."""
        ratios = []
        for ours, theirs in zip(self.rounds, other.rounds, strict=False):
            drift = 1.0
            if "reference_time" in ours and "reference_time" in theirs:
                drift = theirs["reference_time"] / ours["reference_time"]
            ratios.append(theirs["real_time"] / ours["real_time"] / drift)
        return float(statistics.median(ratios))


class Run:
    """A result of the main job."""

    def __init__(self, document: Json) -> None:
        self.document = document
        self.keys: int = document["dataset"]["keys"]
        self.date: str = document["context"]["date"]
        # The commit that it measured, or else when it ran.
        self.version: str = document["context"]["commit"] or self.date[:16]
        self.structures: dict[str, Json] = {
            each["name"]: each for each in document["structures"] if each["status"] == "ok"
        }
        self.rows: dict[RowId, Row] = {}
        for entry in document["benchmarks"]:
            row_id = RowId(*(entry[field] for field in RowId._fields))
            row = self.rows.setdefault(row_id, Row({}, []))
            if entry["run_type"] == "iteration":
                row.rounds.append(entry)
            else:
                row.median = entry

    @property
    def title(self) -> str:
        partial = " (partial run)" if self.document["partial"] else ""
        return f"{self.keys:,} keys: {self.document['dataset']['source']}{partial}"

    @property
    def workloads(self) -> list[str]:
        """Those that were timed, with `mixed` first."""
        found = dict.fromkeys(row.workload for row in self.rows)
        return sorted(found, key=lambda name: name != "mixed")

    @property
    def lead(self) -> RowId | None:
        """The workload and mode that stand for the run: mixed and loop, if it has them."""
        order = ("loop", "serial", "batch")
        workloads = self.workloads
        ranked = sorted(
            self.rows,
            key=lambda id_: (workloads.index(id_.workload), order.index(id_.mode), id_.threads),
        )
        return ranked[0]._replace(structure="") if ranked else None

    def bytes_per_key(self, structure: str) -> float:
        return float(self.structures[structure]["memory_bytes"]) / self.keys


class Curves:
    """A result of `run_bench fpr`."""

    def __init__(self, document: Json) -> None:
        self.capacity: int = document["capacity"]
        self.target: float = document["target"]
        self.points: list[Json] = document["points"]


def load(path: Path) -> Run | Curves:
    try:
        document = json.loads(path.read_bytes())
        if document["schema_version"] > SCHEMA_VERSION:
            raise ResultError(f"{path}: a newer memberbench wrote it")
        return Curves(document) if "points" in document else Run(document)
    except OSError as error:
        raise ResultError(f"{path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ResultError(f"{path}: it is cut short, or not a result of run_bench") from error


def load_runs(paths: Iterable[Path]) -> list[Run]:
    return [result for result in map(load, paths) if isinstance(result, Run)]

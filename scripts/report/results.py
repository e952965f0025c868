"""Result files, as docs/results.md describes them."""

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import fastjsonschema

SCHEMA_VERSION = 1
LEAST_ROUNDS_FOR_INTERVAL = 6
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

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval. Where the rounds are too few to give one, both ends are the time."""
        if len(self.rounds) < LEAST_ROUNDS_FOR_INTERVAL:
            return self.time, self.time
        return self.median["real_time_low"], self.median["real_time_high"]


class Run:
    """A result of the main job."""

    def __init__(self, document: Json, name: str = "") -> None:
        self.document = document
        self.name = name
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
        for id_, row in self.rows.items():
            if id_.structure not in self.structures or not row.rounds or not row.median:
                raise ValueError("a row lacks its structure, its rounds or its median")

    @property
    def title(self) -> str:
        partial = " (partial run)" if self.document["partial"] else ""
        busy = " (busy machine)" if self.busy else ""
        return f"{self.keys:,} keys{partial}{busy}: {self.document['dataset']['source']}"

    @property
    def busy(self) -> bool:
        return bool(self.document.get("busy"))

    @property
    def targets(self) -> list[float]:
        """The false-positive rates that its filters were sized for, the lowest first."""
        return sorted({each["fpr"]["target"] for each in self.structures.values()} - {0})

    @property
    def rounds(self) -> tuple[int, int]:
        """The fewest and the most that a row has. An interrupt leaves fewer than were asked for."""
        counts = [len(row.rounds) for row in self.rows.values()]
        return min(counts, default=0), max(counts, default=0)

    @property
    def has_intervals(self) -> bool:
        return self.rounds[1] >= LEAST_ROUNDS_FOR_INTERVAL

    @property
    def conditions(self) -> Json:
        """All that moves a figure, other than the keys and the code that is measured."""
        context, settings = self.document["context"], self.document["settings"]
        caches = [cache["size"] for cache in context["caches"]]
        return {
            "machine": (context["cpu"], context["architecture"], context["num_cpus"], caches),
            "compiler or its flags": (
                context["compiler"],
                context["flags"],
                context["simd_target"],
            ),
            "--huge-pages": context["huge_pages"],
            "--fpr": settings["fpr"],
            "--hit-rate": settings["hit_rate"],
            "--rate": settings.get("rate", 0),
        }

    @property
    def workloads(self) -> list[str]:
        """Those that were timed, with `mixed` first."""
        found = dict.fromkeys(row.workload for row in self.rows)
        return sorted(found, key=lambda name: name != "mixed")

    @property
    def lead(self) -> RowId | None:
        """The workload and mode that stand for the run: mixed and loop, if it has them."""
        return self.lead_of(self.workloads)

    def lead_of(self, workloads: list[str]) -> RowId | None:
        """The first of these that was timed, in loop mode if it has that, on the fewest threads."""
        order = ("loop", "serial", "batch")
        ranked = sorted(
            (id_ for id_ in self.rows if id_.workload in workloads),
            key=lambda id_: (workloads.index(id_.workload), order.index(id_.mode), id_.threads),
        )
        return ranked[0]._replace(structure="") if ranked else None

    def figure(self, structure: str, field: str) -> float | None:
        """None if it was not measured. Releases up to 0.2.0 wrote stand-ins for such figures."""
        entry = self.structures[structure]
        if "store" in entry and (field == "peak_build_bytes" or entry.get(field) == 0):
            return None
        return entry.get(field)

    def bytes_per_key(self, structure: str) -> float | None:
        memory = self.figure(structure, "memory_bytes")
        return None if memory is None else memory / self.keys


class Curves:
    """A result of `run_bench fpr`."""

    def __init__(self, document: Json, name: str = "") -> None:
        self.name = name
        self.capacity: int = document["capacity"]
        self.target: float = document["target"]
        self.points: list[Json] = document["points"]


@functools.cache
def validator() -> Callable[[Json], object]:
    schema = json.loads((Path(__file__).parent / "schema.json").read_bytes())
    validate: Callable[[Json], object] = fastjsonschema.compile(schema)
    return validate


def check_sizes(value: object) -> None:
    """No figure is so large, and the axes could not be drawn for one. NaN fails this too."""
    if isinstance(value, dict):
        value = [each for name, each in value.items() if name != "seed"]
    if isinstance(value, list):
        for each in value:
            check_sizes(each)
    elif isinstance(value, int | float) and not abs(value) < 1e15:
        raise ValueError("a number is too large")


def load(path: Path) -> Run | Curves:
    try:
        document = json.loads(path.read_bytes())
        version = document.get("schema_version") if isinstance(document, dict) else None
        if isinstance(version, int) and version > SCHEMA_VERSION:
            raise ResultError(f"{path}: a newer memberbench wrote it")
        validator()(document)
        check_sizes(document)
        return Curves(document, path.name) if "points" in document else Run(document, path.name)
    except OSError as error:
        raise ResultError(f"{path}: {error.strerror}") from error
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ResultError(f"{path}: it is cut short, or is not JSON") from error
    except ValueError as error:
        raise ResultError(f"{path}: it is not a result of run_bench: {error}") from error

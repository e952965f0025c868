"""The report as one page that needs no other file."""

import base64
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import jinja2

from .results import MODES, RowId, Run
from .style import Palette, number

CAPTIONS = {
    "latency_vs_memory": "Lower and further left is better.",
    "latency": "Serial is one lookup at a time, loop lets the CPU overlap them, and batch is the "
    "structure's bulk call. The dashed line is the machine's floor.",
    "tail": "One lookup at a time, the timer's own cost included.",
    "memory": "Measured from outside each structure; a database gives its own account.",
    "fpr": "The share of absent keys that each filter calls present.",
    "writers": "Each thread does nine lookups to one registration of a new name.",
}


@dataclass
class Picture:
    name: str
    title: str
    svg: bytes
    inches: float

    @property
    def source(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()

    @property
    def caption(self) -> str:
        return CAPTIONS.get(self.name, "")


class Cell(NamedTuple):
    text: str = ""
    value: float | None = None


class Table(NamedTuple):
    title: str
    header: list[str]
    lines: dict[str, list[Cell]]


def cell(value: float | None, suffix: str = "") -> Cell:
    return Cell() if value is None else Cell(number(value) + suffix, value)


def costs(run: Run, name: str) -> list[Cell]:
    structure = run.structures[name]
    memory = run.figure(name, "memory_bytes")
    return [
        Cell(structure["family"]),
        Cell("exact", -1) if structure["exact"] else cell(100 * structure["fpr"]["measured"], "%"),
        cell(None if memory is None else memory / 1e6),
        cell(run.bytes_per_key(name)),
        cell(structure["build_seconds"] * 1e9 / run.keys),
    ]


def saved(run: Run, name: str) -> list[Cell]:
    size, seconds = run.figure(name, "file_bytes"), run.figure(name, "open_seconds")
    return [
        cell(None if size is None else size / 1e6),
        cell(None if seconds is None else seconds * 1e3),
    ]


def times(run: Run, section: RowId, name: str) -> list[Cell]:
    rows = [run.rows.get(section._replace(structure=name, mode=mode)) for mode in MODES]
    tail = rows[0].median if rows[0] else {}
    return [
        cell(row.time, " (busy)" * row.median.get("busy", False)) if row else Cell() for row in rows
    ] + [cell(tail.get(field)) for field in ("p50_ns", "p99_ns", "p999_ns")]


def tables(run: Run) -> list[Table]:
    """One for each workload and number of threads. The first has the costs too."""
    sections = sorted(
        {id_._replace(structure="", mode="") for id_ in run.rows},
        key=lambda id_: (id_.threads, run.workloads.index(id_.workload)),
    )
    found = []
    for section in sections:
        header = [f"{column}, ns" for column in (*MODES, "p50", "p99", "p99.9")]
        lines = {name: times(run, section, name) for name in run.structures}
        if section is sections[0]:
            header = ["family", "FPR", "MB", "bytes a key", "build, ns a key", *header]
            lines = {name: costs(run, name) + cells for name, cells in lines.items()}
            if any("file_bytes" in each for each in run.structures.values()):
                header += ["file, MB", "open, ms"]
                lines = {name: cells + saved(run, name) for name, cells in lines.items()}
        threads = f", {section.threads} threads" if section.threads > 1 else ""
        filled = {name: cells for name, cells in lines.items() if any(each.text for each in cells)}
        found.append(Table(section.workload + threads, header, filled))
    return found


def page(run: Run | None, pictures: list[Picture], palette: Palette, notes: list[str]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = number
    return environment.get_template("page.html").render(
        run=run,
        notes=notes,
        pictures=pictures,
        tables=tables(run) if run else [],
        colours=palette.colour,
    )

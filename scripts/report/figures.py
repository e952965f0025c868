"""Chooses the figures that a set of results can fill."""

import re
from collections.abc import Iterator

from matplotlib.figure import Figure

from .curve_figures import curve_figures
from .history_figures import history
from .results import Curves, Run
from .run_figures import run_figures
from .style import Palette
from .sweep_figures import size_sweep


class Figures:
    def __init__(self, results: list[Run | Curves]) -> None:
        self.runs = sorted((r for r in results if isinstance(r, Run)), key=lambda run: run.date)
        self.curves = [result for result in results if isinstance(result, Curves)]
        # The largest, and of those the latest.
        self.main = max(reversed(self.runs), key=lambda run: run.keys, default=None)
        # What became of the other results, for the page and the terminal.
        self.notes = [
            f"{each.name} is left out: only the last curves are drawn." for each in self.curves[:-1]
        ]
        self.sweep: list[Run] = []
        self.history: list[Run] = []
        if self.main:
            self.sort_runs(self.main)
        shown = [self.main, *self.runs] if self.main else []
        self.palette = Palette(
            [(each["name"], each["family"]) for run in shown for each in run.document["structures"]]
            + [(point["structure"], "filter") for each in self.curves for point in each.points]
        )

    def __iter__(self) -> Iterator[tuple[str, Figure]]:
        """Each with a name that is safe as a file's."""
        if self.main:
            for name, figure in run_figures(self.main, self.palette):
                yield re.sub(r"\W", "_", name, flags=re.ASCII)[:60], figure
        if self.main and (lead := self.main.lead):
            if len(self.sweep) > 1:
                yield "size_sweep", size_sweep(self.sweep, lead, self.palette)
            if len(self.history) > 1:
                yield "history", history(self.history, lead, self.palette)
        if self.curves:
            yield from curve_figures(self.curves[-1], self.palette)

    def sort_runs(self, main: Run) -> None:
        """Puts each run in the sweep or the history, or notes why it is in neither."""
        dataset = main.document["dataset"]
        by_size: dict[int, Run] = {}
        for run in self.runs:
            own = run.document["dataset"]
            reason = None if run is main else why_not_comparable(run, main)
            if not reason and own["fingerprint"] == dataset["fingerprint"]:
                self.history.append(run)
            elif not reason and own["source"] == dataset["source"] and run.keys != main.keys:
                if earlier := by_size.get(run.keys):
                    self.notes.append(f"{earlier.name} is left out: a later run has its size.")
                by_size[run.keys] = run
            else:
                self.notes.append(f"{run.name} is left out: {reason or 'it is of other keys'}.")
        self.sweep = [*by_size.values(), main]
        if len(self.runs) > 1:
            self.notes.insert(
                0,
                f"Of {len(self.runs)} runs, the largest and latest is shown in full: {main.name}. "
                f"Others in the history: {len(self.history) - 1}; in the sweep: {len(by_size)}.",
            )


def why_not_comparable(run: Run, main: Run) -> str | None:
    if changed := [name for name, each in run.conditions.items() if each != main.conditions[name]]:
        return f"it differs in {', '.join(changed)}"
    if run.busy:
        return "its machine was busy"
    if not main.lead or main.lead not in {id_._replace(structure="") for id_ in run.rows}:
        return "it did not time the same workload and mode"
    return None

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
            sizes = {run.keys: run for run in self.sharing(self.main, "source")}
            if len(sizes) > 1:
                yield "size_sweep", size_sweep(list(sizes.values()), lead, self.palette)
            if len(repeats := self.sharing(self.main, "fingerprint")) > 1:
                yield "history", history(repeats, lead, self.palette)
        if self.curves:
            yield from curve_figures(self.curves[-1], self.palette)

    def sharing(self, main: Run, field: str) -> list[Run]:
        wanted = main.document["dataset"][field]
        return [run for run in self.runs if run.document["dataset"][field] == wanted]

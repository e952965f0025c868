"""Chooses the figures that a set of results can fill."""

import re
from collections.abc import Iterator

from matplotlib.figure import Figure

from .curve_figures import curve_figures
from .results import Curves, Run
from .run_figures import run_figures
from .style import Palette
from .sweep_figures import size_sweep


def main_run(runs: list[Run]) -> Run:
    """The largest, and of those the last given."""
    return max(reversed(runs), key=lambda run: run.keys)


def all_figures(results: list[Run | Curves]) -> Iterator[tuple[str, Figure]]:
    """Each with a name that is safe as a file's."""
    runs = [result for result in results if isinstance(result, Run)]
    curves = [result for result in results if isinstance(result, Curves)]
    palette = Palette(
        [(each["name"], each["family"]) for run in runs for each in run.document["structures"]]
        + [(point["structure"], "filter") for each in curves for point in each.points]
    )
    if runs:
        main = main_run(runs)
        for name, figure in run_figures(main, palette):
            yield re.sub(r"\W", "_", name), figure
        source = main.document["dataset"]["source"]
        sizes = {run.keys: run for run in runs if run.document["dataset"]["source"] == source}
        if len(sizes) > 1 and main.lead:
            yield "size_sweep", size_sweep(list(sizes.values()), main.lead, palette)
    if curves:
        yield from curve_figures(curves[-1], palette)

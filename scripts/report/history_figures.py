"""The figure of one dataset's runs over time."""

import math

from matplotlib.figure import Figure

from .results import RowId, Run
from .style import Palette, family_grid, label, log_axis

MOST_TICKS = 10


def history(runs: list[Run], lead: RowId, palette: Palette) -> Figure:
    """The runs are in order of time."""
    title = f"History: {lead.workload} workload, {lead.mode} mode\n{runs[-1].title}"
    figure, panels = family_grid(title, runs, 2)
    step = math.ceil(len(runs) / MOST_TICKS)
    ticks = range(len(runs) - 1, -1, -step)
    for names, (by_time, by_memory) in panels:
        for name in names:
            row_id = lead._replace(structure=name)
            places = [i for i, run in enumerate(runs) if row_id in run.rows]
            rows = [runs[i].rows[row_id] for i in places]
            low, high = ([row.interval[end] for row in rows] for end in (0, 1))
            style = palette.line(name) | {"markersize": 4}
            by_time.plot(places, [row.time for row in rows], **style)
            by_time.vlines(places, low, high, color=palette.colour[name], linewidth=0.8)
            by_memory.plot(places, [runs[i].bytes_per_key(name) for i in places], **style)
        log_axis(by_time, "y", "ns per operation")
        by_memory.set_ylabel("bytes a key")
        by_memory.set_ylim(0, 1.1 * by_memory.get_ylim()[1])
        for axes in (by_time, by_memory):
            axes.set_xticks(ticks, [label(runs[i].version) for i in ticks], rotation=90, fontsize=7)
        by_memory.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    return figure

"""The figure of runs at several sizes."""

from matplotlib.figure import Figure

from .results import RowId, Run
from .style import GREY, Axes, Palette, family_grid, log_axis


def mark_caches(axes: Axes, run: Run) -> None:
    low, high = axes.get_xlim()
    for cache in run.document["context"]["caches"]:
        if cache["type"] != "Instruction" and low < cache["size"] < high:
            axes.axvline(cache["size"], color=GREY, linestyle=":", linewidth=0.8)
            place = axes.get_xaxis_transform()
            axes.text(
                cache["size"], 1, f"L{cache['level']}", transform=place, ha="center", va="bottom"
            )


def size_sweep(runs: list[Run], lead: RowId, palette: Palette) -> Figure:
    """Against the structure's own bytes, a cache's size is one line for all."""
    runs = sorted(runs, key=lambda run: run.keys)
    figure, panels = family_grid(f"By size: {lead.workload} workload, {lead.mode} mode", runs, 3)
    for names, (by_keys, by_bytes, per_key) in panels:
        for name in names:
            row_id = lead._replace(structure=name)
            timed = [run for run in runs if row_id in run.rows]
            keys = [run.keys for run in timed]
            times = [run.rows[row_id].time for run in timed]
            style = palette.line(name) | {"markersize": 4}
            by_keys.plot(keys, times, **style)
            by_bytes.plot([run.figure(name, "memory_bytes") for run in timed], times, **style)
            per_key.plot(keys, [run.bytes_per_key(name) for run in timed], **style)
        for axes, across, up in (
            (by_keys, "keys", "ns per operation"),
            (by_bytes, "bytes held (dotted: caches)", "ns per operation"),
            (per_key, "keys", "bytes a key"),
        ):
            log_axis(axes, "x", across)
            log_axis(axes, "y", up)
        per_key.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
        mark_caches(by_bytes, runs[-1])
    return figure

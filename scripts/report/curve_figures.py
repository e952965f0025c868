"""The figures of `run_bench fpr`. Markers are measured, with 95% intervals; lines are theory."""

import math
from collections.abc import Callable, Iterator

from matplotlib.figure import Figure

from .results import Curves, Json
from .style import GREY, Axes, Palette, log_axis, new_figure

TITLES = {
    "load": ("False positives as a filter fills", "keys held, in percent of the capacity"),
    "target": ("False positives against memory", "bits a key"),
    "hashes": ("False positives against the number of hashes", "k"),
}
ACROSS: dict[str, Callable[[Json], float]] = {
    "load": lambda point: 100 * float(point["x"]),
    "target": lambda point: float(point["bits_per_key"]),
    "hashes": lambda point: float(point["x"]),
}


def draw_filter(axes: Axes, points: list[Json], palette: Palette) -> None:
    name = points[0]["structure"]
    across = ACROSS[points[0]["curve"]]
    theory = [(across(p), 100 * p["fpr"]["theory"]) for p in points if p["fpr"]["theory"]]
    axes.plot(*zip(*theory, strict=True), color=palette.colour[name], linewidth=0.9)
    seen = [point for point in points if point["fpr"]["false_positives"] > 0]
    xs = [across(point) for point in seen]
    measured, low, high = ([100 * p["fpr"][f] for p in seen] for f in ("measured", "low", "high"))
    axes.vlines(xs, low, high, color=palette.colour[name])
    axes.plot(xs, measured, **palette.line(name), linestyle="", markersize=4)


def curve_figure(curves: Curves, curve: str, points: list[Json], palette: Palette) -> Figure:
    title, across = TITLES[curve]
    figure, (axes,) = new_figure(f"{title}\ncapacity {curves.capacity:,} keys", 8, 5)
    for name in dict.fromkeys(point["structure"] for point in points):
        draw_filter(axes, [point for point in points if point["structure"] == name], palette)
    dashed = {"color": GREY, "linestyle": "--", "linewidth": 0.8}
    if curve == "target":
        rates = [0.2 * 0.7**step for step in range(37)]
        bits = [-math.log2(rate) for rate in rates]
        axes.plot(bits, [100 * rate for rate in rates], **dashed, label="information bound")
        log_axis(axes, "x", across)
    else:
        axes.axhline(100 * curves.target, **dashed, label="target")
        axes.set_xlabel(across)
    log_axis(axes, "y", "false positives (markers: measured; lines: theory)", "%")
    if curve == "load":
        axes.set_ylim(curves.target / 10, 130)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def curve_figures(curves: Curves, palette: Palette) -> Iterator[tuple[str, Figure]]:
    for curve in TITLES:
        if points := [point for point in curves.points if point["curve"] == curve]:
            yield f"fpr_by_{curve}", curve_figure(curves, curve, points, palette)

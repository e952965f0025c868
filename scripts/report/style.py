"""How figures look: one colour and marker for each contender, and shared axis styles."""

import itertools
import warnings
from collections import Counter
from collections.abc import Iterable
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from .results import Run

Axes = Any

# The palette of Okabe and Ito, which colour-blind readers can tell apart, less its pale yellow
# and with Paul Tol's wine.
COLOURS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#000000",
    "#999999",
    "#882255",
)
MARKERS = "osD^vP*X"
GREY = "#666666"
LEAST_SPREAD = 1.5

# A name in a script that the font lacks is drawn as boxes, and is whole in the page's table.
warnings.filterwarnings("ignore", "Glyph .* missing")

matplotlib.rcParams.update(
    {
        "font.size": 9,
        "text.parse_math": False,  # a name from a file may hold dollar signs
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.titlesize": 10,
        "grid.color": "#e4e4e4",
        "legend.frameon": False,
        "svg.hashsalt": "memberbench",
    }
)


class Palette:
    """The marker tells a contender's family, and the colour its place in the family."""

    def __init__(self, families: Iterable[tuple[str, str]]) -> None:
        self.colour: dict[str, str] = {}
        self.marker: dict[str, str] = {}
        markers = itertools.cycle(MARKERS)
        family_markers: dict[str, str] = {}
        members: Counter[str] = Counter()
        for name, family in dict(families).items():
            if family not in family_markers:
                family_markers[family] = next(markers)
            self.marker[name] = family_markers[family]
            self.colour[name] = COLOURS[members[family] % len(COLOURS)]
            members[family] += 1

    def line(self, name: str) -> dict[str, Any]:
        return {"color": self.colour[name], "marker": self.marker[name], "label": label(name)}


def label(text: str, most: int = 40) -> str:
    """Text from a file, as it is safe to draw."""
    text = "".join(c if c.isprintable() else "?" for c in text).lstrip("_")
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def number(value: float) -> str:
    """Three significant digits, without an exponent."""
    if value >= 1000:
        return f"{value:,.0f}"
    return f"{value:.3g}" if value >= 1e-4 else f"{value:.8f}".rstrip("0").rstrip(".")


def duration(nanoseconds: float) -> str:
    for size, unit in ((1e9, "s"), (1e6, "ms"), (1e3, "µs")):
        if nanoseconds >= size:
            return f"{number(nanoseconds / size)} {unit}"
    return f"{number(nanoseconds)} ns"


def new_figure(title: str, width: float, height: float, **grid: Any) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(width, height), layout="constrained")
    lines = "\n".join(label(line, 70) for line in title.split("\n", 1))
    figure.suptitle(lines, fontweight="bold", fontsize=11)
    return figure, list(figure.subplots(squeeze=False, **grid).flat)


def family_grid(
    title: str, runs: list[Run], columns: int
) -> tuple[Figure, list[tuple[list[str], list[Axes]]]]:
    """A row of panels for each family, with the names that go in it. No two share a colour."""
    families: dict[str, list[str]] = {}
    known = {name: each["family"] for run in runs for name, each in run.structures.items()}
    for name, family in known.items():
        families.setdefault(family, []).append(name)
    size = len(COLOURS)
    rows = [names[i : i + size] for names in families.values() for i in range(0, len(names), size)]
    figure, grid = new_figure(title, 11, 0.7 + 2.5 * len(rows), nrows=len(rows), ncols=columns)
    return figure, [(names, grid[i * columns : (i + 1) * columns]) for i, names in enumerate(rows)]


def log_axis(axes: Axes, which: str, title: str, suffix: str = "") -> None:
    """Call it after plotting: the ticks depend on the range."""
    axes.set(**{f"{which}scale": "log", f"{which}label": title})
    axis = getattr(axes, f"{which}axis")
    low, high = axis.get_view_interval()
    if high / low < LEAST_SPREAD:  # or a flat line's noise would fill the panel
        middle, reach = (low * high) ** 0.5, LEAST_SPREAD**0.5
        low, high = middle / reach, middle * reach
        axes.set(**{f"{which}lim": (low, high)})
    spread = high / low
    if spread > 150:
        axis.set_major_locator(LogLocator(numticks=7))
    elif spread > 4:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=30))
    else:
        axis.set_major_locator(MaxNLocator(4, steps=(1, 2, 5, 10)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: short(value) + suffix))
    axis.set_minor_formatter(NullFormatter())
    axis.grid(True)


def short(value: float) -> str:
    for size, unit in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:g}{unit}"
    return number(value)

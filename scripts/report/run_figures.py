"""The figures of one run."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from .labels import label_points
from .results import MODES, RowId, Run
from .style import GREY, Axes, Palette, duration, label, log_axis, new_figure, number

BUDGET_NS = 1e6


def ranking(title: str, names: list[str], panels: int) -> tuple[Figure, list[Axes]]:
    """Panels side by side, with a line for each contender."""
    size = (max(8, 2 + 3 * panels), 1.5 + 0.24 * len(names))
    figure, all_axes = new_figure(title, *size, ncols=panels, sharey=True)
    all_axes[0].set_yticks(range(len(names)), map(label, names))
    all_axes[0].set_ylim(len(names) - 0.4, -0.6)
    for axes in all_axes:
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="y", linestyle=":")
        axes.margins(x=0.22)
    return figure, all_axes


def dot(axes: Axes, place: int, value: float, style: dict[str, object], *interval: float) -> None:
    low, high = interval or (value, value)
    axes.plot([low, high], [place, place], color=style["color"])
    axes.plot(value, place, **style)
    beside(axes, place, high, number(value))


def beside(axes: Axes, place: int, x: float, text: str) -> None:
    backing = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
    options = {"textcoords": "offset points", "va": "center", "fontsize": 8, "bbox": backing}
    axes.annotate(text, (x, place), (7, 0), **options)


def latency(run: Run, workload: str, palette: Palette) -> Figure:
    rows = {
        id_: row for id_, row in run.rows.items() if (id_.workload, id_.threads) == (workload, 1)
    }
    names = list(dict.fromkeys(id_.structure for id_ in rows))
    modes = [mode for mode in MODES if any(id_.mode == mode for id_ in rows)]
    figure, panels = ranking(f"Time per operation, {workload}\n{run.title}", names, len(modes))
    floors = run.document["floor"]
    for axes, mode in zip(panels, modes, strict=True):
        for place, name in enumerate(names):
            if row := rows.get(RowId(name, workload, mode)):
                dot(axes, place, row.time, palette.line(name), *row.interval)
        axes.set_title(mode)
        if floors and mode != "loop":
            floor = floors[-1]["dependent_ns" if mode == "serial" else "prefetched_ns"]["value"]
            axes.axvline(floor, color=GREY, linestyle="--", linewidth=0.8)
            axes.set_title(f"{mode} (dashed: one read in {number(floors[-1]['bytes'] / 1e6)} MB)")
        log_axis(axes, "x", "ns, median and 95% interval" if run.has_intervals else "ns, median")
    return figure


def tail(run: Run, serial: RowId, palette: Palette) -> Figure:
    names = [name for name in run.structures if serial._replace(structure=name) in run.rows]
    figure, (axes,) = ranking(f"Tail latency, {serial.workload}\n{run.title}", names, 1)
    for place, name in enumerate(names):
        median = run.rows[serial._replace(structure=name)].median
        p50, p99, p999 = (max(median[field], 1) for field in ("p50_ns", "p99_ns", "p999_ns"))
        style = palette.line(name)
        axes.plot([p50, p999], [place, place], color=style["color"], marker="|")
        axes.plot(p99, place, **style)
        beside(axes, place, p999, " / ".join(map(duration, (p50, p99, p999))))
    axes.axvline(BUDGET_NS, color=GREY, linestyle="--", linewidth=0.8)
    axes.set_xscale("log")
    left, right = axes.dataLim.intervalx
    axes.set_xlim(left / 1.5, right * (right / left) ** 0.5)
    log_axis(axes, "x", "p50 / p99 (the marker) / p99.9; dashed: a budget of 1 ms")
    axes.xaxis.set_major_formatter(lambda value, _: duration(value))
    return figure


def memory(run: Run, palette: Palette) -> Figure:
    names = list(run.structures)
    figure, panels = ranking(f"Memory and build cost\n{run.title}", names, 3)
    columns = (
        ("memory_bytes", 1, "bytes a key"),
        ("peak_build_bytes", 1, "bytes a key at the build's peak"),
        ("build_seconds", 1e9, "ns a key to build"),
    )
    for axes, (field, scale, title) in zip(panels, columns, strict=True):
        for place, name in enumerate(names):
            if (value := run.figure(name, field)) is None:
                options = {"va": "center", "ha": "center", "fontsize": 8, "color": GREY}
                axes.text(
                    0.5, place, "not measured", transform=axes.get_yaxis_transform(), **options
                )
            else:
                dot(axes, place, max(value * scale, 1) / run.keys, palette.line(name))
        if axes.lines:
            log_axis(axes, "x", title)
        else:
            axes.set(xlabel=title, xticks=[])
    return figure


def false_positives(run: Run, filters: list[str], palette: Palette) -> Figure:
    figure, (axes,) = ranking(f"False positives\n{run.title}", filters, 1)
    for place, name in enumerate(filters):
        fpr = run.structures[name]["fpr"]
        measured, low, high = (100 * fpr[field] for field in ("measured", "low", "high"))
        dot(axes, place, measured, palette.line(name), low, high)
        if fpr["theory"] is not None:
            axes.plot(100 * fpr["theory"], place, "|", color="black", markersize=13)
    for target in run.targets:
        axes.axvline(100 * target, color=GREY, linestyle="--", linewidth=0.8)
    axes.set_xlim(left=0)
    axes.set_xlabel("percent, with 95% interval (bar: theory; dashed: target)")
    if len(run.targets) > 1:
        axes.set_xlim(10 * run.targets[0], 1000 * run.targets[-1])
        log_axis(axes, "x", axes.get_xlabel())
    return figure


def pareto_front(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    front: list[tuple[float, float]] = []
    for point in sorted(points):
        if not front or point[1] < front[-1][1]:
            front.append(point)
    return front


def trade_off(run: Run, lead: RowId, palette: Palette) -> Figure:
    title = f"Time against memory: {lead.workload} workload, {lead.mode} mode\n{run.title}"
    figure, (axes,) = new_figure(title, 9, 5.6)
    points = {
        name: (max(size, 1 / run.keys), row.time)
        for name in run.structures
        if (row := run.rows.get(lead._replace(structure=name)))
        and (size := run.bytes_per_key(name)) is not None
    }
    exact = [name for name in points if run.structures[name]["exact"]]
    for name, point in points.items():
        fill = palette.colour[name] if name in exact else "white"
        axes.plot(*point, **palette.line(name), markerfacecolor=fill, markersize=7)
    if front := pareto_front([points[name] for name in exact]):
        steps = zip(*front, strict=True)
        axes.step(*steps, where="post", color=GREY, linestyle="--", linewidth=0.8, zorder=1)
    axes.margins(0.14)
    log_axis(axes, "x", "bytes a key (hollow: filters; dashed: the exact sets that no other beats)")
    log_axis(axes, "y", "ns per operation")
    label_points(axes, points)
    return figure


def threads(run: Run, lead: RowId, palette: Palette) -> Figure:
    counts = sorted({id_.threads for id_ in run.rows if id_.workload == lead.workload})
    names = [name for name in run.structures if lead._replace(structure=name) in run.rows]
    who = "writers" if lead.workload == "signup" else "readers"
    title = f"Concurrent {who}: {lead.workload} workload, {lead.mode} mode\n{run.title}"
    figure, panels = ranking(title, names, len(counts))
    for axes, count in zip(panels, counts, strict=True):
        for place, name in enumerate(names):
            if row := run.rows.get(lead._replace(structure=name, threads=count)):
                dot(axes, place, 1e3 / row.time, palette.line(name))
        axes.set_title("1 thread" if count == 1 else f"{count} threads")
        if axes is not panels[0]:
            axes.sharex(panels[0])
    for axes in panels:
        log_axis(axes, "x", "million operations a second, in all")
    return figure


def run_figures(run: Run, palette: Palette) -> Iterator[tuple[str, Figure]]:
    """In the order in which a reader needs them."""
    lead = run.lead
    alone = [
        each
        for each in run.workloads
        if any((id_.workload, id_.threads) == (each, 1) for id_ in run.rows)
    ]
    if lead and any(run.bytes_per_key(id_.structure) is not None for id_ in run.rows):
        yield "latency_vs_memory", trade_off(run, lead, palette)
    if alone:
        yield "latency", latency(run, alone[0], palette)
    if lead and (serial := lead._replace(mode="serial")) in {
        id_._replace(structure="") for id_ in run.rows
    }:
        yield "tail", tail(run, serial, palette)
    if run.structures:
        yield "memory", memory(run, palette)
    if filters := [name for name, each in run.structures.items() if not each["exact"]]:
        yield "fpr", false_positives(run, filters, palette)
    threaded = {id_.workload for id_ in run.rows if id_.threads > 1}
    if lead and lead.workload in threaded - {"signup"}:
        yield "threads", threads(run, lead, palette)
    if "signup" in threaded and (signup := run.lead_of(["signup"])):
        yield "writers", threads(run, signup, palette)
    for workload in alone[1:]:
        yield f"latency_{workload}", latency(run, workload, palette)

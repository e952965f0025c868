"""Names the points of a scatter plot so that no label covers another, a point or a line."""

import itertools
import math
from collections.abc import Iterator

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.transforms import Bbox

from .style import GREY, Axes, label

NEAR = 9


def candidates(x: float, y: float, width: float, height: float) -> Iterator[tuple[int, Bbox]]:
    """Boxes in rings around the point, nearest first. All is in pixels."""
    for distance in range(NEAR, 1000, 8):
        for degrees in (0, 180, 90, 270, 30, 330, 150, 210, 60, 300, 120, 240):
            across, up = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            left = x + across * distance - width * (1 - max(-1, min(1, 3 * across))) / 2
            bottom = y + up * distance - height * (1 - up) / 2
            yield distance, Bbox.from_bounds(left, bottom, width, height)


def label_points(axes: Axes, points: dict[str, tuple[float, float]]) -> None:
    """Call it last: it freezes the figure's layout."""
    figure = axes.figure
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    figure.set_layout_engine("none")
    frame = axes.get_window_extent()
    pixels = {name: axes.transData.transform(point) for name, point in points.items()}
    taken = [Bbox.from_bounds(x - 7, y - 7, 14, 14) for x, y in pixels.values()]
    for line in axes.lines:
        corners = axes.transData.transform(line.get_path().vertices)
        taken += [
            Bbox.union([Bbox([a, a]), Bbox([b, b])]).padded(1)
            for a, b in itertools.pairwise(corners)
        ]

    def crowding(name: str) -> int:
        return sum(math.dist(pixels[name], other) < 60 for other in pixels.values())

    def is_free(box: Bbox) -> bool:
        inside = frame.contains(box.x0, box.y0) and frame.contains(box.x1, box.y1)
        return inside and not box.count_overlaps(taken)

    to_data = axes.transData.inverted().transform
    for name in sorted(points, key=crowding, reverse=True):
        text = axes.text(*points[name], label(name), fontsize=8, ha="center", va="center")
        size = text.get_window_extent(canvas.get_renderer()).padded(1)
        x, y = pixels[name]
        options, fallback = itertools.tee(candidates(x, y, size.width, size.height))
        distance, box = next((each for each in options if is_free(each[1])), next(fallback))
        taken.append(box)
        text.set_position(to_data(((box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2)))
        if distance > NEAR:
            edge = (min(max(x, box.x0), box.x1), min(max(y, box.y0), box.y1))
            ends = zip(points[name], to_data(edge), strict=True)
            axes.plot(*ends, color=GREY, linewidth=0.5, zorder=1, scalex=False, scaley=False)

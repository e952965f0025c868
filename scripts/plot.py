#!/usr/bin/python3 -B
"""Draws run_bench's results as SVG and PNG figures, and as the page index.html.

Of several runs, the largest is drawn in full. Other sizes of its dataset add a sweep, and other
runs of the same keys a history, if they were measured under the same conditions.
"""

import argparse
import sys
from pathlib import Path

try:
    from report.figures import Figures
    from report.page import Picture, page
    from report.results import ResultError, load
    from report.style import label
except ModuleNotFoundError as missing:
    sys.exit(f"plot.py needs the Python package {missing.name} (Debian: python3-{missing.name})")


def write_report(figures: Figures, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    pictures = []
    for name, figure in figures:
        svg = folder / f"{name}.svg"
        figure.savefig(svg, metadata={"Date": None})
        figure.set_layout_engine("none")  # the second format need not be laid out again
        figure.savefig(folder / f"{name}.png", dpi=130)
        title = figure.texts[0].get_text()
        pictures.append(Picture(name, title, svg.read_bytes(), figure.get_figwidth()))
    text = page(figures.main, pictures, figures.palette, figures.notes)
    (folder / "index.html").write_text(text, encoding="utf-8", errors="replace")
    for note in figures.notes:
        print(f"plot.py: {label(note, 300)}", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    try:
        write_report(Figures([load(path) for path in arguments.results]), arguments.out)
    except (ResultError, OSError) as error:
        print(f"plot.py: {error}", file=sys.stderr)
        return 2
    print(f"Wrote the report {arguments.out / 'index.html'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

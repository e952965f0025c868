#!/usr/bin/python3
"""Draws run_bench's results as SVG and PNG figures.

Of several runs, the largest is drawn in full, and all sizes of its dataset as a sweep.
"""

import argparse
import sys
from pathlib import Path

from report.results import ResultError, load

try:
    from report.figures import all_figures
except ModuleNotFoundError as missing:
    sys.exit(f"plot.py needs the Python package {missing.name} (Debian: python3-{missing.name})")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    try:
        results = [load(path) for path in arguments.results]
        arguments.out.mkdir(parents=True, exist_ok=True)
        for name, figure in all_figures(results):
            figure.savefig(arguments.out / f"{name}.svg", metadata={"Date": None})
            figure.set_layout_engine("none")  # the second format need not be laid out again
            figure.savefig(arguments.out / f"{name}.png", dpi=130)
    except (ResultError, OSError) as error:
        print(f"plot.py: {error}", file=sys.stderr)
        return 2
    print(f"Wrote the plots to {arguments.out}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

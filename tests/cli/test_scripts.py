import itertools
import json

import pytest

from conftest import QUICK, ROOT, call
from report.figures import all_figures
from report.results import Run

PLOT = ROOT / "scripts/plot.py"


def test_bench_sh_runs_and_draws_from_any_folder(tmp_path):
    arguments = ["--dataset", "100,1k", "--structures", "bloom,packed_set", "--workloads", "mixed"]
    done = call(ROOT / "scripts/bench.sh", *arguments, *QUICK, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("100 keys")
    drawn = {path.stem for path in tmp_path.glob("results/*-plots/*.png")}
    assert drawn == {"latency", "memory", "fpr", "latency_vs_memory", "size_sweep"}


def test_curves_are_drawn(curves, tmp_path):
    assert call(PLOT, curves.path, "--out", tmp_path).returncode == 0
    drawn = {path.stem for path in tmp_path.glob("*.svg")}
    assert drawn == {"fpr_by_load", "fpr_by_target", "fpr_by_hashes"}


def test_labels_do_not_overlap_and_stay_text(everything):
    hostile = r"$\\undefined{$ <b>"
    run = Run(json.loads(everything.path.read_text().replace("avl_tree", hostile)))
    _, figure = next(all_figures([run]))
    figure.canvas.draw()
    texts = figure.axes[0].texts
    assert len(texts) == len(run.structures) > 25
    boxes = [text.get_window_extent() for text in texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "cut short"), ("[]", "not a result"), ('{"schema_version": 2}', "newer")],
)
def test_a_bad_result_is_refused(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    done = call(PLOT, tmp_path / "bad.json", "--out", tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr


def test_ratios_pair_the_rounds_against_the_fastest_peer(everything, tmp_path):
    document = json.loads(everything.path.read_text())
    times = {"packed_set": 10, "tsl_robin_set": 25}
    for row in document["benchmarks"]:
        row["real_time"] = times.get(row["structure"], 90) * (1 + row.get("repetition_index", 0))
    (tmp_path / "made.json").write_text(json.dumps(document))
    done = call(ROOT / "scripts/ratios.py", tmp_path / "made.json")
    assert "| 3,000 `usernames` | 2.50 / 2.50 / 2.50 |" in done.stdout

import contextlib
import copy
import functools
import itertools
import json
import operator
import os
import shutil
from unittest import mock

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from conftest import RELEASED, ROOT, RUN_BENCH, call, rename, structure
from report.figures import Figures
from report.page import page as render
from report.results import ResultError, Run, load

HOSTILE = r"<img src=x onerror=document.title=1>$\no{$"


def crowd(count):
    """The released run with `count` contenders, the later ones close copies of the first."""
    document = json.loads(RELEASED.read_text())
    originals, rows = document["structures"], document["benchmarks"]
    document.update(structures=[], benchmarks=[])
    for i, original in zip(range(count), itertools.cycle(originals)):
        name = HOSTILE if i == 1 else f"{original['name']}_{i}"
        document["structures"].append(original | {"name": name})
        own = [row for row in rows if row["structure"] == original["name"]]
        document["benchmarks"] += [
            row | {"structure": name} for row in own if row["workload"] == "mixed"
        ]
    return document


def drawn_texts(figure):
    """With their boxes. Ticks beyond an axis's ends exist, but are never drawn."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    boxes = []
    draw = Text.draw

    def note(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            boxes.append((text.get_text(), text.get_window_extent(renderer)))

    figure.set_layout_engine("none")
    with mock.patch.object(Text, "draw", note):
        canvas.draw()
    return boxes


@pytest.mark.parametrize("count", [3, 35])
def test_no_label_covers_another_or_leaves_its_figure(count):
    document = crowd(count)
    smaller = copy.deepcopy(document)
    smaller["dataset"].update(keys=1000, fingerprint="0" * 16)
    figures = dict(Figures([Run(smaller), Run(document), Run(document)]))
    assert {"latency_vs_memory", "tail", "size_sweep", "history"} <= set(figures)
    assert len(figures["latency_vs_memory"].axes[0].texts) == count
    for name, figure in figures.items():
        texts = drawn_texts(figure)
        pairs = itertools.combinations(texts, 2)
        assert [(a, b) for (a, one), (b, other) in pairs if one.overlaps(other)] == [], name
        frame = figure.bbox.padded(1)
        assert [t for t, box in texts if not all(frame.contains(*p) for p in box.corners())] == []


@pytest.fixture(scope="module")
def page(bench, curves, tmp_path_factory):
    run = bench(
        "--dataset 2k --structures bloom,packed_set,concurrent_set,judy --threads 1,2"
        " --workloads mixed,hit,miss,signup"
    )
    folder = tmp_path_factory.mktemp("report")
    rename(run.document, "judy", HOSTILE)
    (folder / "run.json").write_text(json.dumps(run.document))
    done = call(RUN_BENCH, "report", "run.json", curves.path, "--out", "plots", cwd=folder)
    assert done.returncode == 0, done.stderr
    drawn = {path.stem for path in folder.glob("plots/*.png")}
    assert {"threads", "writers", "fpr_by_load", "fpr_by_target", "fpr_by_hashes"} <= drawn
    # Moved away from its figures, to show that it needs none of them.
    return (folder / "plots/index.html").rename(folder / "alone.html"), run.document, len(drawn)


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_works_in_a_browser(page, width):
    path, document, figures = page
    options = webdriver.ChromeOptions()
    options.add_argument("--headless=new")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # as root, Chromium does not start otherwise
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    metrics = {"width": width, "height": 740, "touch": False}
    options.add_experimental_option("mobileEmulation", {"deviceMetrics": metrics})
    with webdriver.Chrome(
        service=Service(shutil.which("chromedriver")), options=options
    ) as browser:
        browser.get(path.as_uri())
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        loaded = browser.execute_script("return [...document.images].map(i => i.naturalWidth > 0)")
        assert loaded == [True] * figures
        verdict = browser.find_element(By.CSS_SELECTOR, "#verdict dl")
        assert document["verdict"]["lines"][0].partition(":")[2].strip() in verdict.text
        assert verdict.rect["y"] + verdict.rect["height"] < 740

        table = browser.find_element(By.TAG_NAME, "table")
        sizes = {each["name"]: each["memory_bytes"] for each in document["structures"]}
        for reverse in (False, True):
            button = table.find_element(By.XPATH, ".//button[.='MB']")
            browser.execute_script("arguments[0].click()", button)
            names = table.find_elements(By.CSS_SELECTOR, "tbody th")
            order = [name.get_attribute("textContent") for name in names]
            assert order == sorted(sizes, key=sizes.get, reverse=reverse)
        assert browser.title.startswith("memberbench")
        assert browser.get_log("browser") == []


def test_a_run_in_which_all_failed_has_a_page(edited, tmp_path):
    def fail(document):
        for each in document["structures"]:
            each.update(status="failed", reason="it <crashed>")
        document["benchmarks"] = []

    assert call(RUN_BENCH, "report", edited(fail), "--out", tmp_path).returncode == 0
    assert "bloom failed: it &lt;crashed&gt;" in (tmp_path / "index.html").read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "cut short"), ("[]", "not a result"), ('{"schema_version": 2}', "newer")],
)
def test_a_bad_result_is_refused(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    done = call(ROOT / "scripts/plot.py", tmp_path / "bad.json", "--out", tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr


def places(value, path=()):
    """The path of each field, and of the fields of each list's first and last item."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from places(each, (*path, name))
    elif isinstance(value, list) and value:
        for index in {0, len(value) - 1}:
            yield from places(value[index], (*path, index))
    yield path


@pytest.mark.parametrize("bad", [-1, float("nan"), 1e300, "x", None, [], 0])
def test_a_bad_value_anywhere_is_refused_or_harmless(tmp_path, bad):
    small = crowd(2)
    for *parents, last in filter(None, places(small)):
        document = copy.deepcopy(small)
        owner = functools.reduce(operator.getitem, parents, document)
        was_figure = type(owner[last]) in (int, float) and "index" not in str(last)
        owner[last] = bad
        (tmp_path / "bad.json").write_text(json.dumps(document))
        with contextlib.suppress(ResultError):
            figures = Figures([load(tmp_path / "bad.json")])
            assert not was_figure or bad == 0 or last in ("mhz_per_cpu", "theory", "seed"), (
                parents,
                last,
            )
            render(figures.main, [], figures.palette, [])


def test_a_negative_size_gets_one_line(edited, tmp_path):
    path = edited(lambda document: structure(document, "bloom").update(memory_bytes=-1))
    done = call(RUN_BENCH, "report", path, "--out", tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "memory_bytes must be bigger than or equal to 0" in done.stderr


@pytest.mark.parametrize(
    ("part", "change", "reason"),
    [
        ("context", {"cpu": "Another"}, "it differs in machine"),
        ("context", {"huge_pages": "off"}, "it differs in --huge-pages"),
        ("settings", {"fpr": 0.001}, "it differs in --fpr"),
        ("settings", {"hit_rate": 0.9}, "it differs in --hit-rate"),
        ("settings", {"rate": 5000}, "it differs in --rate"),
        ("dataset", {"fingerprint": "0" * 16}, "it is of other keys"),
    ],
)
def test_only_like_runs_are_joined_and_the_rest_are_named(part, change, reason):
    other = crowd(2)
    other[part].update(change)
    figures = Figures([Run(other, "other.json"), Run(crowd(2), "a.json"), Run(crowd(2), "b.json")])
    assert [run.name for run in figures.history] == ["a.json", "b.json"]
    text = render(figures.main, [], figures.palette, figures.notes)
    assert "shown in full: b.json" in text
    assert f"other.json is left out: {reason}." in text


def test_the_page_counts_the_rounds_that_were_run():
    document = crowd(2) | {"partial": True}
    rows = document["benchmarks"]
    rows[:] = [row for row in rows if row.get("repetition_index", 0) < 3]
    figures = Figures([Run(document)])
    assert "median of 3 rounds" in render(figures.main, [], figures.palette, [])


def test_a_stores_peak_and_unknown_memory_are_not_drawn():
    document = crowd(3)
    document["structures"][0]["store"] = {"settings": {}}
    document["structures"][2].update(store={"settings": {}}, memory_bytes=0)
    figures = dict(Figures([Run(document), Run(document)]))
    blanks = [
        [text.get_text() for text in axes.texts].count("not measured")
        for axes in figures["memory"].axes
    ]
    assert blanks == [1, 2, 0]
    assert len(figures["latency_vs_memory"].axes[0].texts) == 2

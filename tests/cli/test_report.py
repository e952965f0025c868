import copy
import itertools
import json
import os
import shutil
from unittest import mock

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from conftest import RELEASED, ROOT, RUN_BENCH, call, rename
from report.figures import Figures
from report.results import Run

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
    run = bench("--dataset 2k --structures bloom,packed_set,judy,radix_trie --threads 1,2")
    folder = tmp_path_factory.mktemp("report")
    rename(run.document, "judy", HOSTILE)
    (folder / "run.json").write_text(json.dumps(run.document))
    done = call(RUN_BENCH, "report", "run.json", curves.path, "--out", "plots", cwd=folder)
    assert done.returncode == 0, done.stderr
    drawn = {path.stem for path in folder.glob("plots/*.png")}
    assert {"threads", "fpr_by_load", "fpr_by_target", "fpr_by_hashes"} <= drawn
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

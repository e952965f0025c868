"""The size of a saved structure's file, and the time from opening it to the first answer."""

import csv
import io
import json
import os
import signal
import subprocess

import pytest

from conftest import FAULTY_BENCH, QUICK, RUN_BENCH, call, read_result, structure, wait_until
from report.page import tables
from report.results import Run

KEYS = [f"user{number}" for number in range(2000)]
FILE_BYTES = sum(len(line) + 1 for line in ["none", *KEYS])
CHEAP = "--workloads mixed --modes loop"
FAILURES = {
    "crashes": "it crashed (Aborted)",
    "cannot_open": "it could not open the file that it saved",
    "loses_a_key": "it answered differently after it was saved and opened",
    "claims": "it answered differently after it was saved and opened",
}


def with_tmpdir(folder):
    return os.environ | {"TMPDIR": str(folder)}


@pytest.fixture(scope="module")
def tmpdir_of_run(tmp_path_factory):
    return tmp_path_factory.mktemp("tmpdir")


@pytest.fixture(scope="module")
def run(bench, tmpdir_of_run):
    faults = ",".join(f"lines:fault={fault}" for fault in [*FAILURES, "opens_slowly"])
    return bench(
        f"--keys - --structures lines,{faults},marisa_trie,red_black_tree"
        " --workloads mixed,churn,insert --modes loop",
        program=FAULTY_BENCH,
        input="\n".join(KEYS),
        env=with_tmpdir(tmpdir_of_run),
    )


def test_the_figures_are_of_the_structure_as_it_was_built(run):
    assert run.structures["lines"]["file_bytes"] == FILE_BYTES
    assert run.structures["lines:fault=opens_slowly"]["open_seconds"] >= 0.05
    assert run.structures["marisa_trie"]["file_bytes"] > 0
    assert not {"file_bytes", "open_seconds"} & set(run.structures["red_black_tree"])
    assert {"lines/churn/loop", "lines/insert/loop"} <= set(run.medians)


def test_our_structures_are_saved_alone_and_in_pairs(bench):
    names = "ours,bloom:hashes=2,bloom+radix_trie,bloom+trie"
    run = bench(f"--dataset 10k --structures {names} {CHEAP}")
    assert run.status == 0
    sizes = {name: each.get("file_bytes") for name, each in run.structures.items()}
    unsaved = {name for name, size in sizes.items() if size is None}
    assert unsaved == {"trie", "sorted_vector", "bloom+trie"}
    assert sizes["bloom:hashes=2"] == pytest.approx(10_000 * 9.585 / 8, rel=0.05)
    assert sizes["bloom+radix_trie"] == sizes["bloom"] + sizes["radix_trie"]


@pytest.mark.parametrize("fault", FAILURES)
def test_a_fault_fails_the_contender(run, fault):
    name = f"lines:fault={fault}"
    assert (run.status, run.structures[name]["status"]) == (1, "failed")
    assert run.structures[name]["reason"] == FAILURES[fault]
    assert f"{name}/mixed/loop" not in run.medians


def test_no_file_is_left_and_no_path_is_recorded(run, tmpdir_of_run):
    assert list(tmpdir_of_run.iterdir()) == []
    assert str(tmpdir_of_run) not in run.path.read_text()


@pytest.mark.parametrize(
    ("name", "options", "tmpdir", "cause"),
    [
        ("lines:fault=cannot_write", "", ".", "no room for "),
        ("lines", "", "missing", "no folder can be made in TMPDIR: No such file"),
        ("lines:fault=is_large", "--memory-limit 200MB", ".", "memory is too short"),
    ],
)
def test_what_cannot_be_saved_keeps_its_other_figures(tmp_path, name, options, tmpdir, cause):
    out = tmp_path / "out.json"
    arguments = f"--dataset 2k --structures {name} {CHEAP} {options}".split()
    done = call(FAULTY_BENCH, *arguments, *QUICK, "--out", out, env=with_tmpdir(tmp_path / tmpdir))
    assert done.returncode == 0
    assert f"{name} was not saved: {cause}" in done.stderr
    result = structure(read_result(out), name)
    assert (result["status"], "file_bytes" in result) == ("ok", False)
    assert [each["name"] for each in result["omitted"]] == [f"{name}/save"]
    assert str(tmp_path) not in out.read_text()
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_folder_is_private_and_outlives_no_run(tmp_path, signal_number):
    arguments = f"--dataset 100 --structures lines:fault=hangs {CHEAP}".split()
    command = [FAULTY_BENCH, *arguments, *QUICK, "--out", tmp_path / "out.json"]
    with subprocess.Popen(command, env=with_tmpdir(tmp_path), start_new_session=True) as driver:
        try:
            wait_until(lambda: list(tmp_path.glob("memberbench-*/*")))
            [folder] = tmp_path.glob("memberbench-*")
            assert folder.stat().st_mode & 0o777 == 0o700
            os.killpg(driver.pid, signal_number)
            driver.wait(timeout=60)
        finally:
            driver.kill()
    wait_until(lambda: not folder.exists())


def test_the_table_and_the_report_show_them(run):
    section = run.table.partition("\nSaved: ")[2].partition("\n\n")[0]
    assert ["lines", "16.9", "kB", "8.45"] in [line.split()[:4] for line in section.splitlines()]
    assert "red_black_tree" not in section

    table = tables(Run(run.document))[0]
    cells = dict(zip(table.header, table.lines["lines"], strict=True))
    assert cells["file, MB"].value == FILE_BYTES / 1e6
    assert cells["open, ms"].value == run.structures["lines"]["open_seconds"] * 1e3


def test_the_exports_have_them(run, edited):
    def calm(document):
        for row in document["benchmarks"]:
            row["cpu_share"] = 1

    def export(format_):
        return call(RUN_BENCH, "export", edited(calm, run.path), "--format", format_).stdout

    seconds = run.structures["lines"]["open_seconds"]
    rows = {row["structure"]: row for row in csv.DictReader(io.StringIO(export("csv")))}
    assert int(rows["lines"]["file_bytes"]) == FILE_BYTES
    assert float(rows["lines"]["open_seconds"]) == pytest.approx(seconds, rel=1e-4)
    assert rows["red_black_tree"]["file_bytes"] == rows["lines:fault=claims"]["open_seconds"] == ""
    assert "| exact | 16.9 kB | " in export("markdown")
    measures = json.loads(export("bencher"))["lines"]
    assert measures["file-size"]["value"] == FILE_BYTES
    assert measures["open"] == {"value": pytest.approx(seconds * 1e9)}


def test_compare_judges_the_size_if_both_runs_have_it(run, edited):
    def result(**figures):
        def change(document):
            lines = structure(document, "lines")
            del lines["file_bytes"], lines["open_seconds"]
            document.update(structures=[lines | figures], benchmarks=[])

        return edited(change, run.path)

    def compare(base, new):
        done = call(RUN_BENCH, "compare", base, new, "--no-time")
        lines = [line for line in done.stdout.splitlines() if line.startswith("lines file size")]
        return done.returncode, [line.split()[-1] for line in lines]

    base = result(file_bytes=1_000_000, open_seconds=0.001)
    assert compare(base, result(file_bytes=1_010_000, open_seconds=9)) == (0, ["same"])
    assert compare(base, result(file_bytes=1_050_000, open_seconds=0.001)) == (1, ["worse"])
    assert compare(base, result()) == (0, ["inconclusive"])
    assert compare(result(), base) == (0, [])
    assert compare(base, result(file_bytes=1.5, open_seconds=1)) == (2, [])
    assert compare(base, result(file_bytes=1_000_000)) == (2, [])

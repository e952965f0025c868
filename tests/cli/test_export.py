import csv
import io
import json

import pytest

from conftest import RELEASED, RUN_BENCH, call, read_result, rename, structure

DOCUMENT = read_result(RELEASED)
MEDIANS = {row["run_name"]: row for row in DOCUMENT["benchmarks"] if row["run_type"] == "aggregate"}


def export(format_, path=RELEASED):
    done = call(RUN_BENCH, "export", path, "--format", format_)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_csv_has_every_row_of_a_released_file():
    rows = list(csv.DictReader(io.StringIO(export("csv"))))
    assert len(rows) == len(MEDIANS)
    for row in rows:
        median = MEDIANS["{structure}/{workload}/{mode}".format(**row)]
        assert float(row["ns"]) == median["real_time"]
        assert float(row["ns_low"]) == median["real_time_low"]
        assert float(row["p99_ns"] or 0) == median.get("p99_ns", 0)
        assert int(row["memory_bytes"]) == structure(DOCUMENT, row["structure"])["memory_bytes"]


def test_csv_keeps_a_contender_without_rows(edited):
    def fail(document):
        structure(document, "bloom").update(status="failed", reason="it crashed")
        document["benchmarks"] = []

    rows = list(csv.DictReader(io.StringIO(export("csv", edited(fail)))))
    assert (rows[0]["structure"], rows[0]["status"], rows[0]["p999_ns"]) == ("bloom", "failed", "")
    assert not any(None in row for row in rows)


@pytest.mark.parametrize("name", ['=HYPERLINK("x","y")', "\t+1", "-1", "@a"])
def test_a_name_is_no_formula(edited, name):
    path = edited(lambda document: rename(document, "static_tree", name))
    names = {row["structure"] for row in csv.DictReader(io.StringIO(export("csv", path)))}
    assert "'" + name.replace("\t", " ") in names


def test_markdown_keeps_names_as_text(edited):
    text = export("markdown", edited(lambda document: rename(document, "static_tree", "<b>\\|")))
    assert "| `<b>\\\\\\|` | 117 MB |" in text
    assert "- `Fastest exact:  packed_set, 50.3 ns, 198 MB`" in text


def test_the_services_get_medians_in_their_own_formats():
    median = MEDIANS["bloom/hit/loop"]
    entries = {each["name"]: each for each in json.loads(export("github-action"))}
    assert entries["bloom/hit/loop latency"]["value"] == median["real_time"]
    assert entries["bloom memory"]["value"] == structure(DOCUMENT, "bloom")["memory_bytes"]
    assert {*entries["bloom fpr"]} == {"name", "unit", "value", "range", "extra"}
    assert json.loads(export("bencher"))["bloom/hit/loop"]["latency"] == {
        "value": median["real_time"],
        "lower_value": median["real_time_low"],
        "upper_value": median["real_time_high"],
    }

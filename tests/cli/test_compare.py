import os
import re

import pytest

from conftest import PLANTED_BENCH, RELEASED, RUN_BENCH, call, rename, structure

GATE = "--dataset 50k --workloads mixed --modes loop,batch"


def verdicts(done):
    rows = re.findall(
        r"^(\S+(?: [a-zA-Z]+)*) .* (worse|better|inconclusive|same)$", done.stdout, re.M
    )
    assert rows, done.stderr
    return dict(rows)


def worse(done):
    names = {name for name, verdict in verdicts(done).items() if verdict == "worse"}
    assert done.returncode == (1 if names else 0)
    return names


@pytest.fixture(scope="module")
def planted(bench):
    def run(plant="", options="--structures default"):
        env = os.environ | {"PLANT": plant}
        return bench(f"{GATE} {options}", program=PLANTED_BENCH, env=env).path

    return run


def gate(base, new):
    return call(RUN_BENCH, "compare", base, new, "--no-time")


@pytest.mark.parametrize(
    ("plant", "expected"),
    [("", set()), ("set:memory", {"set memory"}), ("filter:fpr", {"filter FPR"})],
)
def test_the_gate_catches_five_percent_more_memory_and_a_doubled_fpr(planted, plant, expected):
    options = "--structures filter,set"
    assert worse(gate(planted("", options), planted(plant, options))) == expected


def test_the_gate_catches_a_missing_contender(planted):
    base, new = (
        planted("", "--structures filters"),
        planted("filter:missing", "--structures filters"),
    )
    assert worse(gate(base, new)) == {"filter"}
    assert verdicts(gate(new, base))["filter"] == "inconclusive"


def test_the_gate_catches_ten_percent_more_instructions(planted, edited):
    options = "--structures filter,set --instructions"
    base, new = planted("", options), planted("set:instructions", options)
    done = gate(base, new)
    assert worse(done) == {"set/mixed/loop instructions", "set/mixed/batch instructions"}
    assert re.search(r"filter/mixed/loop instructions .* [+-]0\.[01]% +same", done.stdout)

    other = edited(lambda document: document["context"].update(compiler="Other 1.0"), base)
    done = gate(other, new)
    assert worse(done) == set()
    assert "Instructions are not judged: the base is from Other 1.0" in done.stdout


def scaled(factor, only=None):
    def change(document):
        for row in document["benchmarks"]:
            if only in (None, row["structure"]):
                row["real_time"] *= factor

    return change


def test_drift_is_no_regression_but_one_slow_structure_is(edited):
    assert worse(call(RUN_BENCH, "compare", RELEASED, edited(scaled(1.8)))) == set()
    slow = edited(scaled(2, "static_tree"))
    names = worse(call(RUN_BENCH, "compare", RELEASED, slow))
    assert {name.split("/")[0] for name in names} == {"static_tree"}
    assert "better" in verdicts(call(RUN_BENCH, "compare", slow, RELEASED)).values()

    elsewhere = edited(lambda document: document["context"].update(cpu="other"), slow)
    done = call(RUN_BENCH, "compare", RELEASED, elsewhere)
    assert worse(done) == set()
    assert "different machines" in done.stdout


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"status": "failed", "reason": "it crashed"}, "bloom"),
        ({"status": "skipped", "reason": "not in this build"}, "bloom"),
        ({"capabilities": ["batch", "threads"]}, "bloom insert"),
        ({"false_negatives": 1}, "bloom correct"),
    ],
)
def test_a_contender_that_can_do_less_is_a_regression(edited, change, expected):
    def apply(document):
        structure(document, "bloom").update(change)
        document["benchmarks"] = []

    assert worse(call(RUN_BENCH, "compare", RELEASED, edited(apply))) == {expected}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda document: document["dataset"].update(fingerprint="0" * 16), "different datasets"),
        (lambda document: document.update(schema_version=2), "newer"),
        (lambda document: document.update(partial=True), "cut short"),
        (lambda document: document.pop("structures"), "not a result"),
        (lambda document: document["dataset"].update(duplicates=-1.5), "negative"),
        (lambda document: document["structures"][0].update(memory_bytes=-1), "negative"),
        (lambda document: document["structures"][0].update(memory_bytes=2**63), "too large"),
        (lambda document: document["structures"][0].update(memory_bytes=1.5), "wrong kind"),
        (lambda document: document["structures"][0].pop("memory_bytes"), "lacks its memory"),
        (lambda document: document["structures"][0].update(status="fine"), "wrong kind"),
        (lambda document: document["benchmarks"][0].update(threads=2**32 + 1), "wrong kind"),
        (lambda document: document["benchmarks"][0].update(real_time=0), "not positive"),
    ],
)
def test_what_cannot_be_compared_is_refused(edited, change, cause):
    done = call(RUN_BENCH, "compare", RELEASED, edited(change))
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_file_that_is_cut_short_is_refused():
    done = call(RUN_BENCH, "compare", RELEASED, "-", input=RELEASED.read_text()[:-100])
    assert done.returncode == 2
    assert "standard input: it is cut short" in done.stderr


def test_markdown_puts_regressions_first_and_keeps_names_as_text(edited):
    hostile = edited(lambda document: rename(document, "static_tree", "@a|b`<i>\n"))
    text = call(RUN_BENCH, "compare", hostile, RELEASED, "--format", "markdown").stdout
    assert text.startswith("**1 worse, ")
    assert "| `` @a\\|b`<i>  `` | ok | missing |  | **worse** |\n" in text.partition("<details>")[0]


def test_pair_runs_both_builds_and_removes_its_files(tmp_path):
    lesser = tmp_path / "lesser"
    lesser.write_text(f'#!/bin/sh\nPLANT=tree:missing exec "{PLANTED_BENCH}" "$@"\n')
    lesser.chmod(0o755)
    options = ["--dataset", "1k", "--structures", "set,tree", "--seconds", "3"]
    env = os.environ | {"TMPDIR": str(tmp_path)}
    done = call(RUN_BENCH, "pair", PLANTED_BENCH, lesser, *options, "--threshold", "1", env=env)
    assert worse(done) == {"tree"}
    assert {"set memory", "set/mixed/loop", "set/mixed/batch"} <= set(verdicts(done))
    assert list(tmp_path.iterdir()) == [lesser]


def test_pair_passes_on_a_builds_complaint():
    done = call(RUN_BENCH, "pair", RUN_BENCH, RUN_BENCH, "--structures", "nothing")
    assert done.returncode == 2
    assert "unknown structure 'nothing'" in done.stderr

import os
import signal
from pathlib import Path

import pytest

from conftest import FAULTY_BENCH, RUN_BENCH, call, read_result, under_way, wait_until

# Enough passes for the faults that start after the checks to show on any machine.
LONGER = ["--repetitions", "4", "--pass-seconds", "0.02"]
REASONS = {
    "denies": "it denied",
    "claims": "it claimed",
    "lies_later": "answered wrongly in the mixed workload",
    "lies_in_batch": "batch and single lookups disagree",
    "drops_inserts": "answered wrongly in the erase workload",
    "skips_completions": "answered wrongly in the prefix workload",
    "crashes": "Segmentation fault",
    "crashes_later": "Aborted",
    "exits": "exited with status 0",
    "hangs": "it hung",
    "hangs_later": "it hung",
    "throws": "control byte",
}


@pytest.fixture(scope="module")
def faulty(bench):
    names = ",".join([*REASONS, "refuses", "stalls", "packed_set"])
    arguments = f"--dataset 2k --structures {names} --workloads mixed,prefix,erase --timeout 5"
    return bench(arguments, program=FAULTY_BENCH, quick=LONGER)


@pytest.mark.parametrize("name", REASONS)
def test_a_faulty_contender_is_failed_with_its_reason(faulty, name):
    assert faulty.structures[name]["status"] == "failed"
    assert REASONS[name] in faulty.structures[name]["reason"]
    assert not [row for row in faulty.medians if row.startswith(f"{name}/")]
    assert f"FAILED {name}:" in faulty.table


def test_the_others_finish(faulty):
    assert faulty.status == 1
    assert faulty.structures["refuses"]["status"] == "skipped"
    assert faulty.medians["packed_set/erase/loop"]["repetitions"] == 4


def test_a_stall_shows_in_the_tail(faulty):
    assert faulty.medians["stalls/mixed/serial"]["p999_ns"] > 990_000  # it sleeps for 1 ms


def test_at_a_fixed_rate_a_stall_counts_for_every_request_it_holds_up(bench):
    arguments = "--dataset 2k --structures stalls --workloads mixed --rate 100000"
    run = bench(arguments, program=FAULTY_BENCH, quick=LONGER)
    assert run.medians["stalls/mixed/serial"]["p99_ns"] > 900_000  # though 1 in 200 stalls


@pytest.mark.parametrize("keys", [500, 100_000])
@pytest.mark.parametrize("huge_pages", ["on", "off"])
def test_known_allocations_are_measured_within_one_percent(bench, keys, huge_pages):
    run = bench(
        f"--dataset {keys} --structures one_block,small_blocks,mapped --workloads hit",
        *("--huge-pages", huge_pages),
        program=FAULTY_BENCH,
    )
    for name, per_key in (("one_block", 1000), ("small_blocks", 64), ("mapped", 1000)):
        assert run.structures[name]["memory_bytes"] == pytest.approx(per_key * keys, rel=0.01)
    block = run.structures["one_block"]
    if keys > 500:
        assert block["peak_build_bytes"] == pytest.approx(4000 * keys, rel=0.02)
        assert block["resident_bytes"] == pytest.approx(1000 * keys, rel=0.05)
    if huge_pages == "off":
        assert block["huge_page_bytes"] == 0


def test_what_cannot_fit_is_skipped_and_the_rest_runs_in_waves(bench):
    run = bench(
        "--dataset 100k --structures one_block,mapped,red_black_tree,tsl_robin_set"
        " --memory-limit 140MB --workloads hit",
        program=FAULTY_BENCH,
    )
    assert run.status == 0
    assert run.structures["one_block"]["status"] == "skipped"
    assert "it needs about 4" in run.structures["one_block"]["reason"]
    assert {"mapped/hit/loop", "tsl_robin_set/hit/loop"} <= set(run.medians)
    rounds = [row for row in run.document["benchmarks"] if row["run_type"] == "iteration"]
    assert all(row["reference_time"] > 0 for row in rounds)


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_worker_and_keeps_what_was_measured(tmp_path, signal_number):
    out = tmp_path / "out.json"
    with under_way("--structures bloom,packed_set", out) as parent:
        workers = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()
        os.killpg(parent.pid, signal_number)
    assert len(workers) >= 2
    wait_until(lambda: not any(map(is_running, workers)))
    if signal_number == signal.SIGKILL:
        assert list(tmp_path.iterdir()) == []
    else:
        assert parent.returncode == 128 + signal_number
        result = read_result(out)
        assert result["partial"]
        assert {row["structure"] for row in result["benchmarks"]} == {"bloom", "packed_set"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "--dataset"),
        ("--nonsense", "--nonsense"),
        ("--dataset 0", "'0'"),
        ("--dataset ten", "'ten'"),
        ("--dataset 10m --kind cats", "cats"),
        ("--dataset 10m --keys keys.txt", "excludes"),
        ("--dataset 10m --seed -1", "'-1'"),
        ("--dataset 10m --structures blom", "'blom'"),
        ("--dataset 10m --structures packed_set+bloom", "a filter, then"),
        ("--dataset 10m --workloads hits", "'hits'"),
        ("--dataset 10m --workloads replay", "--queries"),
        ("--dataset 10m --modes fast", "'fast'"),
        ("--dataset 10m --structures bloom --workloads prefix", "no prefix search"),
        ("--dataset 10m --repetitions 0", "'0'"),
        ("--dataset 10m --threads 1,0", "'0'"),
        ("--dataset 10m --hit-rate 50", "'50'"),
        ("--dataset 10m --memory-limit lots", "'lots'"),
        *[(f"--dataset 10m --fpr {bad}", f"'{bad}'") for bad in ("0", "1", "5", "-1", "nan")],
        ("--dataset 10m --out .", "not a regular file"),
        ("--dataset 10m --out /dev/null", "not a regular file"),
        ("--dataset 10m --out keys.txt/out.json", "cannot write"),
        ("--dataset 10m --queries missing.txt", "No such file"),
        ("--keys keys.txt --out ./keys.txt", "overwrite"),
        ("--keys missing.txt", "No such file"),
        ("--keys .", "directory"),
        ("--keys empty.txt", "no keys"),
        ("--keys /dev/zero", "not text"),
        ("--fpr 0.1 fpr", "comes before"),
        ("generate", "--dataset"),
        ("fpr --structures packed_set", "not a filter"),
    ],
)
def test_bad_usage_gets_one_line_before_any_work(tmp_path, arguments, cause):
    (tmp_path / "keys.txt").write_text("ann\n")
    (tmp_path / "empty.txt").touch()
    done = call(RUN_BENCH, *arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr
    assert (tmp_path / "keys.txt").read_text() == "ann\n"

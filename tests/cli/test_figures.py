"""No figure says more than the measurement can support."""

import csv
import io
import os
import re
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from conftest import FAULTY_BENCH, RELEASED, RUN_BENCH, call

CPUS = sorted(os.sched_getaffinity(0))


def on_first_cpu():
    os.sched_setaffinity(0, CPUS[:1])


@contextmanager
def first_cpu_kept_busy(processes):
    with ExitStack() as stack:
        for _ in range(processes):
            spinner = subprocess.Popen(["sh", "-c", "while :; do :; done"], preexec_fn=on_first_cpu)
            stack.enter_context(spinner)
            stack.callback(spinner.kill)
        yield


def test_threads_that_take_turns_do_not_add_up(bench):
    run = bench(
        "--dataset 200k --fpr 0.5 --structures spins --workloads mixed --threads 1,2,32",
        program=FAULTY_BENCH,
        preexec_fn=on_first_cpu,
    )
    assert len(run.medians) == 6
    # One CPU cannot do a lookup in less than the 20 microseconds that each one spins for.
    assert all(row["real_time"] > 19_000 for row in run.medians.values()), run.table


def test_a_machine_that_stays_busy_is_named_everywhere(bench, tmp_path):
    arguments = "--dataset 1k --structures packed_set,tsl_robin_set --workloads mixed --modes loop"
    rounds = ["--repetitions", "6", "--pass-seconds", "0.03"]
    with first_cpu_kept_busy(2):
        run = bench(arguments, quick=rounds, preexec_fn=on_first_cpu)
    assert run.document["busy"]
    assert all(row["busy"] for row in run.medians.values())
    assert run.table.startswith("BUSY: other work kept the machine busy")
    assert not re.search(r"\d[*=]", run.table)
    assert "Fastest exact:  no winner (busy machine)" in run.table
    advice = call(RUN_BENCH, "recommend", run.path).stdout
    assert "No winner: busy machine" in advice
    assert "Winner" not in advice
    assert call(RUN_BENCH, "report", run.path, "--out", tmp_path).returncode == 0
    assert "Other work kept the machine busy" in (tmp_path / "index.html").read_text()
    assert "latency" not in call(RUN_BENCH, "export", run.path, "--format", "bencher").stdout
    assert "busy machine are not judged" in call(RUN_BENCH, "compare", run.path, run.path).stdout


def test_a_busy_machine_shows_for_a_store_too(bench):
    arguments = "--dataset 100 --structures redis_set --workloads mixed --modes loop"
    with first_cpu_kept_busy(3):
        run = bench(arguments, preexec_fn=on_first_cpu)
    assert run.medians["redis_set/mixed/loop"]["busy"]


@pytest.mark.skipif(len(CPUS) < 2, reason="it needs a second CPU")
def test_a_pass_that_lost_its_cpu_is_repeated_on_another(bench):
    arguments = "--dataset 100 --structures packed_set --workloads mixed --modes loop"
    with first_cpu_kept_busy(20):
        run = bench(arguments, quick=["--repetitions", "1", "--pass-seconds", "0.1"])
    assert run.document["benchmarks"][0]["cpu_share"] > 0.1  # The first CPU gives it a twentieth.


def test_an_earlier_releases_result_shows_a_busy_machine_by_its_cpu_time(edited):
    def starve(document):
        for row in document["benchmarks"]:
            row["cpu_time"] = 0.18 * row["real_time"]

    assert "BUSY" not in call(RUN_BENCH, "recommend", RELEASED).stdout
    assert "No winner: busy machine" in call(RUN_BENCH, "recommend", edited(starve)).stdout


def test_under_six_rounds_there_is_no_interval_and_no_winner(bench, tmp_path):
    run = bench("--dataset 1k --structures packed_set,std_unordered_set,linear_scan")
    assert not any("real_time_low" in row for row in run.medians.values())
    assert "low" not in run.document["floor"][0]["dependent_ns"]
    assert not re.search(r"\d[*=?]|tied with", run.table)
    assert "Fastest exact:  no winner" in run.table
    rows = csv.DictReader(
        io.StringIO(call(RUN_BENCH, "export", run.path, "--format", "csv").stdout)
    )
    assert {row["ns_low"] for row in rows} == {""}
    assert (
        " to "
        not in call(RUN_BENCH, "export", run.path, "--format", "markdown").stdout.partition(
            "| Row"
        )[2]
    )
    call(RUN_BENCH, "report", run.path, "--out", tmp_path, check=True)
    assert "too few to give an interval" in (tmp_path / "index.html").read_text()
    assert "95%" not in (tmp_path / "latency.svg").read_text()


def test_a_filter_without_a_seed_is_pooled_over_other_keys(bench):
    run = bench("--dataset 1k --structures unlucky --workloads hit", program=FAULTY_BENCH)
    assert 0.03 < run.structures["unlucky"]["fpr"]["measured"] < 0.2

"""On the released 10M run, whose figures are known."""

import re

import pytest

from conftest import RELEASED, RUN_BENCH, call, structure


def recommend(options="", path=RELEASED):
    done = call(RUN_BENCH, "recommend", path, *options.split())
    assert done.returncode == 0, done.stderr
    return done.stdout


def winner(options="", path=RELEASED):
    found = re.search(r"Winner: +([\w+]+)", recommend(options, path))
    return found and found[1]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "packed_set"),
        ("--max-memory 150MB", "radix_trie"),
        ("--max-memory 120MB", "static_tree"),
        ("--needs prefix", "radix_trie"),
        ("--needs prefix --mode batch", "static_tree"),
        ("--needs prefix,insert --mode batch", "radix_trie"),
        ("--needs prefix --max-p99 1ms --max-memory 0.12GB", "static_tree"),
        ("--max-fpr 0.01 --mode batch", "blocked_bloom"),
        ("--max-fpr 0.009", "binary_fuse"),
        ("--max-fpr 0.001", "packed_set"),
        ("--max-fpr 0.01 --needs exact", "packed_set"),
        ("--max-memory 20MB", None),
    ],
)
def test_the_winner_is_the_fastest_within_the_limits(options, expected):
    assert winner(options) == expected


def test_every_other_contender_is_ranked_or_has_its_reasons():
    text = recommend("--max-memory 600MB --needs insert")
    assert re.search(r"Runner-up: absl_flat_hash_set: [\d.]+x the time for 2.9\dx the memory", text)
    assert re.search(r"tsl_robin_set +takes 1.37 GB\n", text)
    assert re.search(r"binary_fuse +no insert; calls 0.782% of absent keys present\n", text)
    assert len(re.findall(r"^  \w", text, re.MULTILINE)) == 11


def test_rivals_that_the_rounds_cannot_tell_apart_are_named():
    text = recommend("--hit-rate 0")
    assert re.search(r"No winner: too noisy to tell. It is one of .*tsl_robin_set", text)
    assert not re.search("Tied|No winner", recommend("--hit-rate 1"))


@pytest.mark.parametrize("mode", ["serial", "loop", "batch"])
@pytest.mark.parametrize("workload", ["hit", "miss", "mixed"])
def test_the_printed_times_bear_out_the_ranking(workload, mode):
    text = recommend(f"--max-fpr 0.02 --workload {workload} --mode {mode}")
    lines = re.findall(r"^  \w+ +([\d.]+) ([nu])s", text, re.MULTILINE)
    times = [float(time) * (1000 if unit == "u" else 1) for time, unit in lines]
    assert times == sorted(times)
    ratio = float(re.search(r"Runner-up: \w+: ([\d.]+)x the time", text)[1])
    assert ratio == pytest.approx(times[1] / times[0], rel=0.012)


def test_a_hit_rate_between_those_measured_is_interpolated():
    text = recommend("--hit-rate 0.75 --needs prefix")
    assert "between mixed and hit" in text
    assert float(re.search(r"radix_trie, (\d+) ns", text)[1]) == pytest.approx(225, abs=10)


@pytest.mark.parametrize("options", ["--max-memory 20MB", "--max-p99 100ns", "--max-memory 5MB"])
def test_each_suggested_relaxation_lets_its_contender_in(options):
    advice = re.findall(r"  for (\w+), (.*)", recommend(options))
    assert advice
    for name, remedy in advice:
        limits = dict([options.split()]) | dict(re.findall(r"(--max-\S+) (\S+)", remedy))
        text = recommend(" ".join(f"{flag} {value}" for flag, value in limits.items()))
        assert f"  {name} " in text.partition("\nOut\n")[0].partition("Within the limits")[2]


def test_a_failed_contender_never_wins(edited):
    def fail(document):
        structure(document, "packed_set").update(status="failed", reason="it crashed")
        rows = document["benchmarks"]
        rows[:] = [row for row in rows if row["structure"] != "packed_set"]

    path = edited(fail)
    assert winner(path=path) == "tsl_robin_set"
    assert re.search("packed_set +failed: it crashed", recommend(path=path))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--max-p99 5", "with its unit"),
        ("--max-fpr 1%", "0.01 for 1%"),
        ("--needs speed", "speed"),
        ("--workload churn", "--workloads churn"),
    ],
)
def test_a_limit_that_cannot_be_judged_is_refused(options, cause):
    done = call(RUN_BENCH, "recommend", RELEASED, *options.split())
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_run_ends_with_the_same_verdict(everything):
    lines = everything.table.splitlines()[-3:]
    assert lines == everything.document["verdict"]["lines"]
    measured = [each for each in everything.structures.values() if each["status"] == "ok"]
    exact = [each for each in measured if each["exact"]]
    smallest = min(exact, key=lambda each: each["memory_bytes"])
    lowest = re.search(r"Lowest: +([\w+]+)", recommend(path=everything.path))[1]
    assert re.match(rf"Fastest exact:  no winner \(.*\): {re.escape(lowest)} at ", lines[0])
    assert lines[1].startswith(f"Smallest exact: {smallest['name']}, ")
    assert not everything.structures[re.search(r"(\w+) at ", lines[2])[1]]["exact"]

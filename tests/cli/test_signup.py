"""The signup workload, and the capability `writers`."""

import re

import pytest

from conftest import FAULTY_BENCH, RUN_BENCH, call

WRITERS = ["concurrent_set", "absl_sharded_set", "libcuckoo", "tbb_hash_map"]
REASONS = {
    "two_winners": "it gave one name to two threads",
    "no_winner": "it refused a new name",
    "hides_from_others": "it lost a key",
    "loses_a_name": "it lost a key",
    "loses_an_old_key": "(it lost a key|it answered wrongly)",
    "claims": "it answered wrongly",
}


@pytest.fixture(scope="module")
def faulty(bench):
    names = ",".join(f"locked:fault={fault}" for fault in REASONS)
    arguments = f"--dataset 2k --structures locked,{names} --workloads signup --threads 2"
    return bench(arguments, program=FAULTY_BENCH)


@pytest.fixture(scope="module")
def signups(bench):
    names = ",".join([*WRITERS, "packed_set", "cuckoo_filter", "bloom+libcuckoo"])
    return bench(f"--dataset 5k --structures {names} --workloads mixed,signup --threads 1,3")


@pytest.mark.parametrize("fault", REASONS)
def test_a_faulty_writer_is_failed_with_its_reason(faulty, fault):
    result = faulty.structures[f"locked:fault={fault}"]
    assert result["status"] == "failed"
    assert re.fullmatch(f"{REASONS[fault]} in the signup workload", result["reason"])


def test_a_sound_writer_passes_beside_them(faulty):
    assert faulty.status == 1
    assert faulty.structures["locked"]["capabilities"] == ["insert", "writers"]
    assert faulty.medians["locked/signup/serial/threads:2"]["p50_ns"] > 0


def test_one_thread_needs_insert_and_several_need_writers(signups):
    assert signups.status == 0
    for name, structure in signups.structures.items():
        assert f"{name}/signup/loop" in signups.medians
        assert (f"{name}/signup/loop/threads:3" in signups.medians) == (name in WRITERS)
        assert ("writers" in structure["capabilities"]) == (name in WRITERS)
    assert "signup, 3 threads together" in signups.table


def test_whoever_needs_writers_gets_them_ranked_on_the_most_threads(signups):
    advice = call(RUN_BENCH, "recommend", signups.path, "--needs", "writers").stdout
    assert "Ranked by time: signup, loop mode, 3 threads." in advice
    within, out = advice.split("\nOut\n")
    assert all(name in within for name in WRITERS)
    assert re.search(r"packed_set +no writers", out)


@pytest.mark.parametrize(
    ("keys", "key_type"),
    [("a", "text"), ("".join(f"{byte:02x}\n" for byte in range(255)), "hex")],
    ids=["one key", "one absent key"],
)
def test_it_works_on_tiny_sets(bench, keys, key_type):
    arguments = "--keys - --structures libcuckoo,cuckoo_filter --workloads signup --threads 1,3"
    run = bench(arguments, "--key-type", key_type, input=keys)
    assert run.status == 0
    assert {"libcuckoo/signup/loop/threads:3", "cuckoo_filter/signup/loop"} <= set(run.medians)

"""Contenders as data: their parameters, descriptions and capabilities."""

import json

import pytest

from conftest import FAULTY_BENCH, RUN_BENCH, call

CHEAP = "--workloads mixed --modes loop"


def listed(program=RUN_BENCH):
    return {each["name"]: each for each in json.loads(call(program, "list", "--json").stdout)}


def test_each_has_a_description_and_an_origin(everything):
    contenders = listed()
    assert all(each["description"] and not each["notes"] for each in contenders.values())
    assert [contenders[name]["origin"] for name in ("packed_set", "judy")] == ["ours", "peer"]
    for name in ("packed_set", "judy"):
        for field in ("description", "origin"):
            assert everything.structures[name][field] == contenders[name][field]
    assert "    load=0.2 to 0.95 (0.5): " in call(RUN_BENCH, "list").stdout


def test_no_two_peers_are_the_same_code(everything):
    sizes = [
        each["memory_bytes"]
        for each in everything.structures.values()
        if each["family"] == "hash" and each["status"] == "ok"
    ]
    assert len(set(sizes)) == len(sizes) > 4


def test_parameters_reach_the_structure_and_its_name(bench):
    names = "tsl_robin_set,tsl_robin_set:load=0.70:hash=ours,tsl_robin_set:hash=ours:load=0.7"
    run = bench(
        f"--dataset 10k --structures {names},bloom:fpr=0.001+packed_set,bloom:fpr=1e-3 {CHEAP}"
    )
    dense = "tsl_robin_set:hash=ours:load=0.7"
    assert [*run.structures] == [
        "bloom:fpr=0.001",
        "tsl_robin_set",
        dense,
        "bloom:fpr=0.001+packed_set",
    ]
    sizes = {name: each["memory_bytes"] for name, each in run.structures.items()}
    assert sizes[dense] < 0.6 * sizes["tsl_robin_set"]
    assert sizes["bloom:fpr=0.001"] == pytest.approx(14.38 * 10_000 / 8, rel=0.01)
    passed = run.medians["bloom:fpr=0.001+packed_set/mixed/loop"]["second_tier_share"]
    assert passed == pytest.approx(0.5005, abs=0.002)


def test_each_filter_runs_at_each_rate(bench, tmp_path):
    names = "bloom,binary_fuse:fpr=0.1,packed_set,bloom+packed_set"
    run = bench(f"--dataset 10k --structures {names} --fpr 0.001,0.0001 {CHEAP}")
    assert {name: each["fpr"]["target"] for name, each in run.structures.items()} == {
        "bloom:fpr=0.001": 0.001,
        "bloom:fpr=0.0001": 0.0001,
        "binary_fuse:fpr=0.1": 0.1,
        "packed_set": 0,
        "bloom:fpr=0.001+packed_set": 0,
        "bloom:fpr=0.0001+packed_set": 0,
    }
    assert "\nBest at 0.01%:  bloom:fpr=0.0001, " in run.table
    call(RUN_BENCH, "report", run.path, "--out", tmp_path, check=True)
    assert "sized for 0.01% or 0.1% or 10%" in (tmp_path / "index.html").read_text()


def test_an_outside_type_is_swept_by_its_own_parameters(bench):
    names = "my::set,my::set:bytes=300,my::set:bytes=300:ballast=off"
    run = bench(f"--dataset 10k --structures {names} {CHEAP}", program=FAULTY_BENCH)
    assert [each["memory_bytes"] // 1_000_000 for each in run.structures.values()] == [1, 3, 0]
    assert run.structures["my::set"]["description"] == "Takes as much memory as it is told to"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("tsl_robin_set:lod=0.7", "cannot take 'lod=0.7'; it takes hash=xxh3|ours; load=0.2 to"),
        ("tsl_robin_set:load=7", "load=0.2 to 0.95"),
        ("tsl_robin_set:load=nan", "load=0.2 to 0.95"),
        ("tsl_robin_set:load", "NAME:PARAMETER=VALUE"),
        ("tsl_robin_set:hash=md5", "hash=xxh3|ours"),
        ("tsl_robin_set:load=0.7:load=0.8", "cannot take 'load=0.8' as well"),
        ("bloom:hashes=1.5", "hashes=0 to 100, whole"),
        ("bloom+packed_set:fpr=0.1", "packed_set cannot take 'fpr=0.1'; it takes no parameters"),
        ("redis_set:url=x", "it takes no parameters"),
    ],
)
def test_a_wrong_parameter_gets_the_right_ones(name, message):
    done = call(RUN_BENCH, "--dataset", "10m", "--structures", name)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert message in done.stderr


def test_a_near_miss_of_a_capability_gets_a_note(tmp_path):
    contender = listed(FAULTY_BENCH)["near_miss"]
    assert (contender["capabilities"], len(contender["notes"])) == ([], 8)
    arguments = f"--dataset 10 --structures near_miss --repetitions 1 {CHEAP}"
    done = call(FAULTY_BENCH, *arguments.split(), cwd=tmp_path)
    assert (
        "near_miss: a member is not used; it must be bool insert(std::string_view)" in done.stderr
    )

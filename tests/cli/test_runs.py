import gzip
import itertools
import json
import re
import socket
from pathlib import Path

import pytest

from conftest import QUICK, RELEASED, ROOT, RUN_BENCH, call, read_result, wait_until

WORKLOADS = ["hit", "miss", "mixed", "near_miss", "zipf", "prefix", "insert", "erase", "churn"]
WORKLOADS += ["signup"]


def test_every_combination_is_timed_or_has_a_reason(everything):
    assert everything.status == 0
    for name, structure in everything.structures.items():
        if name in ("boost_bloom", "boost_concurrent_set") and structure["status"] == "skipped":
            continue  # the peers that Debian 12 lacks
        assert structure["status"] == "ok", structure
        assert structure["false_negatives"] == 0
        omitted = {each["name"] for each in structure["omitted"] if each["reason"]}
        modes = ["serial", "loop", "batch"]
        for workload, mode, threads in itertools.product(WORKLOADS, modes, ["", "/threads:2"]):
            row = f"{name}/{workload}/{mode}{threads}"
            assert (row in everything.medians) != (row in omitted), row


def test_capabilities_decide_the_workloads(everything):
    listed = {each["name"]: each for each in json.loads(call(RUN_BENCH, "list", "--json").stdout)}
    all_of_them = ["batch", "insert", "erase", "prefix", "threads", "save"]
    assert listed["radix_trie"]["capabilities"] == all_of_them
    assert not listed["bloom"]["exact"]
    assert "cuckoo_filter/churn/loop" in everything.medians
    assert "bloom/churn/loop" not in everything.medians
    assert "counting_bloom+radix_trie/prefix/serial" in everything.medians
    assert "binary_fuse+packed_set/insert/loop" not in everything.medians


def test_two_tiers_are_exact_and_count_what_reaches_the_second(everything):
    assert everything.structures["binary_fuse+packed_set"]["fpr"]["false_positives"] == 0
    for workload, share in (("hit", 1), ("miss", 1 / 128), ("mixed", 0.504)):
        row = everything.medians[f"binary_fuse+packed_set/{workload}/loop"]
        assert row["second_tier_share"] == pytest.approx(share, abs=0.002)


def test_churn_reports_memory_and_false_positives_afterwards(everything):
    cuckoo = everything.structures["cuckoo_filter"]
    assert cuckoo["after_churn"]["memory_bytes"] == pytest.approx(cuckoo["memory_bytes"], rel=0.1)
    assert 0.005 < cuckoo["after_churn"]["fpr"]["measured"] < 0.01


def test_the_table_fits_100_columns(everything):
    assert max(map(len, everything.table.splitlines())) <= 100
    assert "p99.9" in everything.table


def test_the_floor_and_the_timer_are_recorded(everything):
    assert [floor["bytes"] // 3000 for floor in everything.document["floor"]] == [1, 20]
    assert everything.document["overhead"]["timer"]["max_ns"] > 0
    row = everything.medians["packed_set/mixed/serial"]
    assert 0 < row["p50_ns"] <= row["p99_ns"] <= row["p999_ns"] <= row["max_ns"]


def test_real_words_leave_no_key_host_or_path_in_the_result(bench):
    run = bench("--keys /usr/share/dict/american-english-insane --structures bloom,static_tree")
    assert run.status == 0
    assert run.document["dataset"]["keys"] == 663_473
    text = run.path.read_text()
    assert not re.search(r'[" =]/\w', text)
    assert f'"{socket.gethostname()}"' not in text
    assert "aardvark" not in text


def test_generated_usernames_are_realistic_at_ten_million():
    keys = call(RUN_BENCH, "generate", "--dataset", "10m").stdout.split("\n")[:-1]
    assert len(set(keys)) == 10_000_000
    sample = keys[::23]
    assert all(re.fullmatch(r"[a-z0-9_.-]{3,30}", key) for key in sample)
    assert 10 <= sum(map(len, sample)) / len(sample) <= 13
    assert 0.05 <= sum(len(key) > 15 for key in sample) / len(sample) <= 0.15
    assert 0.2 <= sum(bool(re.search(r"\d", key)) for key in sample) / len(sample) <= 0.6


@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        ("emails", r"[\w.-]+@(example\.(com|org|net)|\w+\.example)"),
        ("urls", r"https?://(www\.)?(example\.(com|org|net)|\w+\.example)/\S+"),
        ("ips", r"(10|24\d|25[0-4])(\.\d{1,3}){3}|2001:db8(:[0-9a-f]{1,4}){6}"),
        ("skus", r"[A-Z]{3}-[A-Z]{2}-\d{6}(-[A-Z]{3}-[A-Z]+)?"),
    ],
)
def test_other_kinds_keep_to_reserved_names(kind, pattern):
    keys = call(RUN_BENCH, "generate", "--dataset", "5k", "--kind", kind).stdout.split()
    assert len(set(keys)) == 5000
    assert [key for key in keys if not re.fullmatch(pattern, key)] == []


def test_generate_prints_the_keys_that_a_run_measures(bench):
    keys = call(RUN_BENCH, "generate", "--dataset", "500", "--seed", "9").stdout
    piped = bench("--keys - --structures bloom", input=keys)
    direct = bench("--dataset 500 --seed 9 --structures bloom")
    assert piped.document["dataset"]["fingerprint"] == direct.document["dataset"]["fingerprint"]


def test_a_table_and_its_queries_are_read_by_column(tmp_path):
    (tmp_path / "keys.csv.gz").write_bytes(
        gzip.compress("Members\r\nid;Name\r\n1;ANN\r\n2; Bob\r\n\r\n3;ann\r\n".encode("utf-16"))
    )
    (tmp_path / "log.tsv").write_text("at\tasked\n1\tBOB\n2\tnobody\n")
    files = "--keys keys.csv.gz --column name --queries log.tsv --queries-column asked --fold-case"
    rest = "--structures bloom+packed_set --workloads replay --out out.json"
    done = call(RUN_BENCH, *files.split(), *rest.split(), *QUICK, cwd=tmp_path)
    said = "read 2 keys and 1 duplicates from column 2 of 2, split at ';', below line 2"
    assert f"{said}, of 3 to 3 bytes; blank rows: 1, trimmed: 1\n" in done.stderr
    assert read_result(tmp_path / "out.json")["benchmarks"][0]["second_tier_share"] == 0.5


def test_a_run_leaves_nothing_in_shared_memory(bench):
    def mongo_files():
        return set(Path("/dev/shm").glob("mongoc-*"))

    before = mongo_files()
    assert bench("--dataset 100 --structures bloom").status == 0
    wait_until(lambda: mongo_files() <= before)  # another test's process may be just starting


def test_a_single_key_works_with_every_workload(bench):
    run = bench(
        "--keys - --structures packed_set,cuckoo_filter,radix_trie --workloads all", input="a"
    )
    assert run.status == 0
    assert "packed_set/churn/loop" in run.medians


def test_replay_asks_the_users_queries(bench, tmp_path):
    (tmp_path / "queries").write_text("ann\nann\nann\nnobody\n")
    arguments = "--keys - --structures bloom+packed_set --workloads replay --queries"
    run = bench(arguments, tmp_path / "queries", input="ann\nbob\n")
    assert run.medians["bloom+packed_set/replay/loop"]["second_tier_share"] == 0.75


def test_a_peer_that_cannot_hold_the_keys_is_skipped(bench):
    run = bench("--keys - --structures judy,packed_set", input="a\0b\nc\n")
    assert run.status == 0
    assert run.structures["judy"]["status"] == "skipped"
    assert "NUL" in run.structures["judy"]["reason"]


def test_a_slow_insert_is_measured_at_half_size(bench):
    run = bench(
        "--dataset 400k --structures linear_scan,packed_set --workloads insert --modes loop"
    )
    assert run.medians["linear_scan/insert/loop"]["start_keys"] == 200_000
    assert run.medians["packed_set/insert/loop"]["start_keys"] == 0


@pytest.mark.parametrize(("fpr", "bits"), [(0.01, 9.585), (0.0001, 19.17)])
def test_bloom_has_the_size_and_rate_of_theory(bench, fpr, bits):
    run = bench(f"--dataset 1m --structures bloom,blocked_bloom --workloads hit --fpr {fpr}")
    bloom = run.structures["bloom"]
    assert bloom["memory_bytes"] * 8 / 1e6 == pytest.approx(bits, rel=0.005)
    assert bloom["fpr"]["low"] <= bloom["fpr"]["theory"] <= bloom["fpr"]["high"]
    assert bloom["present_checked"] == 1_000_000
    assert run.structures["blocked_bloom"]["fpr"]["low"] <= fpr
    assert run.structures["blocked_bloom"]["memory_bytes"] < 1.2 * bloom["memory_bytes"]


def test_a_sweep_writes_a_file_a_size_and_overwrites_nothing(tmp_path):
    for _ in range(2):
        call(RUN_BENCH, "--dataset", "10,2k", "--structures", "bloom", *QUICK, cwd=tmp_path)
    sizes = [read_result(path)["dataset"]["keys"] for path in (tmp_path / "results").iterdir()]
    assert sorted(sizes) == [10, 10, 2000, 2000]


def test_fpr_curves(curves):
    assert curves.table.startswith("A Bloom filter for 1,000 keys at 1% takes 9,586 bits")
    assert "k = 7" in curves.table
    assert re.search(r'"probably present" in bloom: \S+, \S+, \S+\n', curves.table)
    points = {(p["structure"], p["curve"], p["x"]): p["fpr"] for p in curves.document["points"]}
    for fpr in points.values():
        assert 0.9 * fpr["low"] <= fpr["theory"] <= 1.1 * fpr["high"]
    assert points["bloom", "load", 3]["measured"] > 0.4
    assert points["bloom", "hashes", 7]["measured"] < points["bloom", "hashes", 16]["measured"] / 3
    assert curves.document["omitted"][0]["name"] == "cuckoo_filter/load/125%"


def test_released_results_meet_the_schema():
    paths = [RELEASED, *ROOT.glob("results/reference/*.json"), ROOT / "results/baseline.json"]
    assert all(read_result(path)["schema_version"] == 1 for path in paths)

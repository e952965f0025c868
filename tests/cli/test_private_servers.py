"""The stores with the servers that run_bench starts for itself."""

import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from conftest import BUILD, QUICK, RUN_BENCH, call, read_result, under_way, wait_until

SERVED = ["postgres_btree", "postgres_hash", "redis_set", "redis_hash", "redis_bloom"]
SERVED += ["redis_cluster", "memcached"] + (["mongodb"] if shutil.which("mongod") else [])
AWKWARD = "Admin\nadmin\no'brien\"; DROP TABLE mb; --\ntwo words\nnul\0inside\nnul\n007\n7\n{tag}\n"


def inside(folder):
    return os.environ | {"TMPDIR": str(folder)}


def servers(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if link.readlink().is_relative_to(folder):
                found.append(int(link.parent.name))
    return found


def signal_servers(folder, number):
    found = servers(folder)
    assert found
    for pid in found:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def assert_nothing_left(folder):
    assert (servers(folder), list(folder.iterdir())) == ([], [])


def test_every_store_does_every_workload_on_awkward_keys(bench, open_folder):
    keys = AWKWARD + "".join(f"user{i}\n" for i in range(300))
    run = bench(
        "--keys - --structures stores,blocked_bloom+redis_set --workloads all --threads 1,2",
        quick=["--modes", "serial,batch", "--repetitions", "1", "--pass-seconds", "0.001"],
        input=keys,
        env=inside(open_folder),
    )
    assert run.status == 0, run.table
    assert_nothing_left(open_folder)
    assert max(map(len, run.table.splitlines())) <= 100
    assert str(open_folder) not in run.path.read_text()
    for name in ["sqlite", *SERVED, "blocked_bloom+redis_set"]:
        assert run.structures[name]["memory_bytes"] > 0
        assert "peak_build_bytes" not in run.structures[name]
        assert run.medians[f"{name}/mixed/serial"]["round_trip_ns"] > 0
        assert {f"{name}/insert/serial", f"{name}/miss/batch/threads:2"} <= set(run.medians)
        has_writers = name not in ("postgres_hash", "blocked_bloom+redis_set")
        assert (f"{name}/signup/serial/threads:2" in run.medians) == has_writers
    settings = {
        name: each.get("store", {}).get("settings") for name, each in run.structures.items()
    }
    for name in ("postgres_btree", "postgres_hash"):
        assert settings[name]["plan"] in ("Index Only Scan", "Index Scan")
        assert settings[name]["batch_plan"] in ("Index Only Scan", "Bitmap Heap Scan")
        store = run.structures[name]["store"]
        assert store.get("disk_bytes", 0) > 0 or "in memory" in store["settings"]["disk"]
    assert settings["memcached"]["evictions"] == "off"
    assert settings["redis_cluster"]["masters"] == "3"
    assert "random password" in settings["redis_cluster"]["transport"]
    assert "private folder" in settings["redis_set"]["transport"]


def test_servers_that_die_fail_only_their_contenders(open_folder, tmp_path):
    names = ",".join([*SERVED, "sqlite"])
    with under_way(f"--structures {names}", tmp_path / "out", 20, env=inside(open_folder)) as run:
        assert all(each.stat().st_mode & 0o77 == 0 for each in open_folder.iterdir())
        signal_servers(open_folder, signal.SIGKILL)
    assert run.returncode == 1
    statuses = {
        each["name"]: each["status"] for each in read_result(tmp_path / "out")["structures"]
    }
    assert statuses == dict.fromkeys(SERVED, "failed") | {"sqlite": "ok"}
    assert_nothing_left(open_folder)


def test_a_server_that_stalls_is_timed_out(open_folder, tmp_path):
    arguments = "--structures redis_set --timeout 5"
    with under_way(arguments, tmp_path / "out", 200, env=inside(open_folder)):
        signal_servers(open_folder, signal.SIGSTOP)
    assert "it hung" in read_result(tmp_path / "out")["structures"][0]["reason"]
    assert_nothing_left(open_folder)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_server_outlives_the_run(open_folder, tmp_path, number):
    arguments = "--structures sqlite,postgres_btree,redis_set,memcached"
    with under_way(arguments, tmp_path / "out", env=inside(open_folder)) as run:
        assert servers(open_folder)
        os.killpg(run.pid, number)
    if number == signal.SIGKILL:
        wait_until(lambda: not list(open_folder.iterdir()))
    assert_nothing_left(open_folder)


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests run as an ordinary user")
def test_an_ordinary_user_can_run_them(open_folder):
    program = shutil.copy(RUN_BENCH, open_folder)
    for library in BUILD.glob("libmemberbench.so.*"):
        shutil.copy(library, open_folder)
    shutil.copytree(BUILD / "stores", open_folder / "stores")
    names = "sqlite,postgres_hash,redis_set,memcached"
    arguments = ["--dataset", "100", "--structures", names, *QUICK, "--out", "out.json"]
    options = {"user": "nobody", "cwd": open_folder, "env": {"PATH": "/usr/bin"}}
    assert call(program, *arguments, **options).returncode == 0
    assert [each["status"] for each in read_result(open_folder / "out.json")["structures"]] == [
        "ok"
    ] * 4


def test_a_missing_server_or_an_overlong_key_means_skipped(bench):
    run = bench("--keys - --structures redis_set,sqlite", input="a\n", env={"PATH": "/nowhere"})
    assert run.status == 0
    assert "apt-get install redis-server" in run.structures["redis_set"]["reason"]
    run = bench("--keys - --structures memcached,postgres_btree", input="x" * 3000)
    assert [each["status"] for each in run.structures.values()] == ["skipped"] * 2


def test_a_folder_in_memory_is_not_called_a_disk(bench):
    run = bench("--dataset 1k --structures sqlite --workloads mixed", env=inside("/dev/shm"))
    store = run.structures["sqlite"]["store"]
    assert "disk_bytes" not in store
    assert "in memory" in store["settings"]["disk"]


def test_redis_bloom_takes_what_its_bits_take(bench):
    run = bench("--dataset 500k --structures redis_bloom --workloads hit --modes batch")
    assert 1.19 < run.structures["redis_bloom"]["memory_bytes"] / 500_000 < 1.35


def test_only_the_clients_in_use_are_loaded(tmp_path):
    def loaded(structures):
        arguments = ["--dataset", "10", "--structures", structures, "--workloads", "hit", *QUICK]
        done = call(RUN_BENCH, *arguments, env=os.environ | {"LD_DEBUG": "files"}, cwd=tmp_path)
        clients = ("libmongoc", "libpq", "libhiredis", "libmemcached", "libsqlite3")
        return [each for each in clients if each in done.stderr]

    assert loaded("default") == []
    assert loaded("sqlite") == ["libsqlite3"]


@pytest.mark.skipif(call("unshare", "-m", "true").returncode != 0, reason="it needs to mount")
def test_a_full_dev_shm_stops_nothing():
    fill = "mount -t tmpfs -o size=4k none /dev/shm; cat /dev/zero >/dev/shm/full"
    done = call("unshare", "-m", "sh", "-c", f'{fill}; "$0" list', RUN_BENCH)
    assert done.returncode == 0
    assert "batch" in done.stdout.partition("mongodb")[2]

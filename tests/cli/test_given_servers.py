"""The stores with servers that the user names."""

import os
import signal
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

import servers
from conftest import BUILD, QUICK, RUN_BENCH, call, read_result, under_way, wait_until

each_kind = pytest.mark.parametrize("kind", servers.STORES, ids=lambda kind: kind.__name__)


@pytest.fixture(scope="module")
def running():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        folder.chmod(0o1777)
        yield {kind: kind(stack, folder) for kind in servers.STORES}


def conform(names, **variables):
    tests = ":".join(f"*/{name}" for name in names)
    variables |= {"MEMBERBENCH_TEST_STORES": "1", "RC_PARAMS": "seed=1 max_success=8"}
    done = call(
        BUILD / "tests/conformance_test", f"--gtest_filter={tests}", env=os.environ | variables
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(
        f"[       OK ] All/Conformance.TakesAnyBytes/{name}" in done.stdout for name in names
    )


def test_sqlite_conforms():
    conform(["sqlite"])


@each_kind
def test_a_store_conforms_and_leaves_the_servers_data_alone(running, kind):
    server = running[kind]
    before = server.contents()
    assert "precious" in str(before)
    conform(servers.STORES[kind], **{f"MEMBERBENCH_{kind.__name__.upper()}_URL": server.url})
    assert server.contents() == before


@each_kind
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_run_removes_what_it_made_however_it_ends(running, tmp_path, kind, number):
    server = running[kind]
    before = server.contents()
    arguments = f"--structures {','.join(servers.STORES[kind])} --{server.kind}-url {server.url}"
    with under_way(arguments, tmp_path / "out") as run:
        assert server.contents() != before
        os.killpg(run.pid, number)
    wait_until(lambda: server.contents() == before)
    if number == signal.SIGINT:
        assert all(each["status"] == "ok" for each in read_result(tmp_path / "out")["structures"])
        text = (tmp_path / "out").read_text()
        assert "a given server" in text
        assert not any(private in text for private in ("s3cret", "127.0.0.1", "/tmp", "%2F"))


def test_the_cluster_is_followed_while_a_slot_moves(running, tmp_path):
    server = running[servers.redis_cluster]
    source, target = server.nodes
    arguments = f"--structures redis_cluster --redis-cluster-url {server.url}"
    with under_way(arguments, tmp_path / "out") as run:
        shard = source("KEYS", "memberbench_*").split()[0]
        slot = source("CLUSTER", "KEYSLOT", shard)
        target("CLUSTER", "SETSLOT", slot, "IMPORTING", source("CLUSTER", "MYID"))
        source("CLUSTER", "SETSLOT", slot, "MIGRATING", target("CLUSTER", "MYID"))
        login = ["AUTH", servers.PASSWORD]
        assert source("MIGRATE", "127.0.0.1", target.port, shard, 0, 10000, *login) == "OK"
        wait_until(lambda: "errorstat_ASK" in source("INFO", "errorstats"))
        source("CONFIG", "RESETSTAT")
        for node in (target, source):
            node("CLUSTER", "SETSLOT", slot, "NODE", target("CLUSTER", "MYID"))
        wait_until(lambda: "errorstat_MOVED" in source("INFO", "errorstats"))
        run.send_signal(signal.SIGINT)
    assert read_result(tmp_path / "out")["structures"][0]["status"] == "ok"


def test_a_server_that_would_evict_its_own_data_is_skipped(running, bench):
    redis, memcached = running[servers.redis], running[servers.memcached]
    redis.nodes[0]("CONFIG", "SET", "maxmemory", "8mb", "maxmemory-policy", "allkeys-random")
    urls = f"--redis-url {redis.url} --memcached-url {memcached.url}"
    run = bench(f"--dataset 1m --structures redis_set,memcached {urls}")
    redis.nodes[0]("CONFIG", "SET", "maxmemory", "0")
    assert [each["status"] for each in run.structures.values()] == ["skipped"] * 2
    assert "precious" in str(redis.contents())
    assert "precious" in str(memcached.contents())


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def test_a_pooler_is_left_as_it_was(stack, open_folder, bench):
    pool = servers.pgbouncer(stack, open_folder, servers.postgres(stack, open_folder))
    before = pool.contents()
    arguments = "--dataset 2k --structures postgres_btree,postgres_hash --threads 1,2"
    run = bench(f"{arguments} --workloads mixed,prefix,churn --postgres-url {pool.url}")
    assert [each["status"] for each in run.structures.values()] == ["ok"] * 2
    assert "pooler" in run.structures["postgres_btree"]["store"]["settings"]["statements"]
    assert pool.contents() == before


def test_a_server_that_would_refuse_its_owners_writes_is_skipped(stack, open_folder, bench):
    server = servers.memcached(stack, open_folder, ("-m", 4, "-M"))
    before = server.contents()
    run = bench(f"--dataset 60k --structures memcached --memcached-url {server.url}")
    assert "to spare" in run.structures["memcached"]["reason"]
    assert server.contents() == before


def test_a_used_memcached_gives_the_same_memory_again(running, bench):
    arguments = "--dataset 5k --structures memcached --workloads hit --modes batch --memcached-url"
    sizes = [
        bench(arguments, running[servers.memcached].url).structures["memcached"]["memory_bytes"]
        for _ in range(2)
    ]
    assert sizes[0] == sizes[1] > 5000 * 80


def test_an_ordinary_redis_account_is_timed_within_a_known_room(running, bench, tmp_path):
    (node,) = running[servers.redis].nodes
    node("ACL", "SETUSER", "app", "on", ">app", "~*", "+@all", "-@dangerous")
    rest = (
        f"--structures redis_set --workloads hit --redis-url redis://app:app@127.0.0.1:{node.port}"
    )
    run = bench(f"--dataset 1k {rest}")
    assert "redis_set/hit/serial" in run.medians
    assert "memory_bytes" not in run.structures["redis_set"]
    assert "Smallest exact: none was measured" in run.table
    advice = call(RUN_BENCH, "recommend", run.path, "--max-memory", "1GB").stdout
    assert "its memory could not be measured" in advice
    for command in (
        ["report", "--out", tmp_path],
        ["compare", run.path],
        ["export", "--format=csv"],
    ):
        assert call(RUN_BENCH, *command, run.path).returncode == 0

    for room, reason in (("", "limit is unknown"), ("--server-room 1MB", "over --server-room")):
        assert reason in bench(f"--dataset 50k {rest} {room}").structures["redis_set"]["reason"]
    assert bench(f"--dataset 50k {rest} --server-room 20MB").structures["redis_set"]["reason"] == ""


@pytest.mark.skipif(servers.mongodb not in servers.STORES, reason="mongod is not installed")
def test_an_ordinary_mongodb_account_is_timed(stack, open_folder, bench):
    url = servers.mongodb_account(stack, open_folder)
    run = bench("--dataset 1k --structures mongodb --workloads hit --mongodb-url", url)
    assert "mongodb/hit/serial" in run.medians
    assert "memory_bytes" not in run.structures["mongodb"]


def test_the_room_on_a_postgresql_server_is_unknown(running, bench):
    run = bench(
        "--dataset 2m --structures postgres_hash --workloads hit --postgres-url",
        running[servers.postgres].url,
    )
    assert "--server-room" in run.structures["postgres_hash"]["reason"]


def test_no_message_quotes_a_password(running, tmp_path):
    for store, flag, url in (
        ("redis_set", "--redis-url", running[servers.redis].url.replace("s3cret", "s3cretX")),
        (
            "postgres_hash",
            "--postgres-url",
            running[servers.postgres].url.replace("s3cret", "s3cretX"),
        ),
        ("redis_set", "--redis-url", "redis://:s3cret@[broken"),
        ("postgres_hash", "--postgres-url", "postgresql://owner:s3cret@[broken"),
        ("mongodb", "--mongodb-url", "mongo://owner:s3cret@[broken"),
        ("redis_set", "--redis-uri", "redis://:s3cret@[broken"),
    ):
        out = tmp_path / "out"
        out.write_text("")
        done = call(
            RUN_BENCH, "--dataset", "10", "--structures", store, flag, url, *QUICK, "--out", out
        )
        assert done.returncode != 0
        assert "s3cret" not in done.stdout + done.stderr + out.read_text()

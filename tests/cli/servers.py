"""Servers such as a user might already have: each holds data, and can list all that it holds."""

import os
import shutil
import signal
import socket
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pymongo

from conftest import call, wait_until

PASSWORD = "s3cret/p@ss"


@dataclass
class Server:
    kind: str
    url: str
    contents: Callable
    nodes: tuple = ()
    sql: Callable | None = None


def start(stack, *command, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = stack.enter_context(subprocess.Popen(list(map(str, command)), **quiet, **options))
    stack.callback(process.send_signal, signal.SIGINT)


def free_ports(count):
    held = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in held]
    for each in held:
        each.close()
    return ports


@dataclass
class RedisNode:
    socket: Path
    port: int

    def __call__(self, *words):
        done = call(
            "redis-cli", "-s", self.socket, *words, env=os.environ | {"REDISCLI_AUTH": PASSWORD}
        )
        return done.stdout.strip()


def redis_node(stack, folder, name, port, *options):
    node = RedisNode(folder / f"{name}.sock", port)
    listen = ["--port", port, "--bind", "127.0.0.1", "--unixsocket", node.socket]
    start(
        stack,
        "redis-server",
        *listen,
        "--requirepass",
        PASSWORD,
        "--save",
        "",
        *options,
        cwd=folder,
    )
    wait_until(lambda: node("PING") == "PONG")
    return node


def redis_server(kind, nodes):
    def contents():
        return [(key, node("GET", key)) for node in nodes for key in node("KEYS", "*").split()]

    for node in nodes:
        node("SET", "mb", "precious")  # in a cluster, only its slot's node takes it
    url = f"redis://:{quote(PASSWORD, safe='')}@127.0.0.1:{nodes[0].port}"
    return Server(kind, url, contents, tuple(nodes))


def redis(stack, folder):
    return redis_server("redis", [redis_node(stack, folder, "alone", *free_ports(1))])


def redis_cluster(stack, folder):
    ports = free_ports(4)
    nodes = []
    for i in range(2):
        options = ["--cluster-enabled", "yes", "--cluster-config-file", f"{i}.conf"]
        nodes.append(
            redis_node(stack, folder, i, ports[i], *options, "--cluster-port", ports[2 + i])
        )
        nodes[i]("CLUSTER", "ADDSLOTSRANGE", 8192 * i, 8192 * i + 8191)
    nodes[1]("CLUSTER", "MEET", "127.0.0.1", ports[0], ports[2])
    wait_until(lambda: all("cluster_state:ok" in node("CLUSTER", "INFO") for node in nodes))
    return redis_server("redis-cluster", nodes)


def postgres(stack, folder):
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    options = {"cwd": folder} | ({"user": "postgres"} if os.geteuid() == 0 else {})
    (folder / "password").write_text(PASSWORD)
    setup = ["-D", "pg", "-U", "owner", "--pwfile", "password", "--auth", "password", "--no-sync"]
    call(programs / "initdb", *setup, check=True, **options)
    start(stack, programs / "postgres", "-D", "pg", "-h", "", "-k", folder, "-F", **options)
    url = f"postgresql://owner:{quote(PASSWORD, safe='')}@{quote(str(folder), safe='')}/postgres"

    def sql(statement, url=url):
        return call(programs / "psql", "-XAt", url, "-c", statement).stdout

    wait_until(lambda: sql("CREATE TABLE mb AS SELECT 'precious' AS k"))
    tables = "SELECT relname FROM pg_class WHERE oid >= 16384 ORDER BY 1"
    return Server("postgres", url, lambda: sql("SELECT k FROM mb") + sql(tables), sql=sql)


def pgbouncer(stack, folder, behind):
    """Every client gets the same connection to `behind`, one transaction at a time."""
    (folder / "users").write_text(f'"owner" "{PASSWORD}"\n')
    (folder / "pool.ini").write_text(
        f"[databases]\npostgres = host={folder}\n[pgbouncer]\nunix_socket_dir = {folder}\n"
        "auth_type = plain\nauth_file = users\npool_mode = transaction\ndefault_pool_size = 1\n"
    )
    as_user = {"user": "postgres"} if os.geteuid() == 0 else {}
    start(stack, "/usr/sbin/pgbouncer", "pool.ini", cwd=folder, **as_user)
    url = behind.url + "?port=6432"
    settings = "SELECT name, setting FROM pg_settings WHERE source = 'session'"
    session = f"SELECT pg_backend_pid(); {settings}; SELECT name FROM pg_prepared_statements"
    wait_until(lambda: behind.sql("SELECT 1", url))
    return Server("postgres", url, lambda: behind.sql(session, url) + behind.contents())


def memcached(stack, folder, options=("-m", 64)):
    path = folder / "memcached.sock"
    start(stack, "memcached", "-s", path, *options, *(["-u", "root"] if os.geteuid() == 0 else []))

    def ask(request):
        with socket.socket(socket.AF_UNIX) as client:
            if client.connect_ex(str(path)) != 0:
                return ""
            client.sendall(f"{request}\r\nquit\r\n".encode())
            return client.makefile().read()

    def contents():
        return ask("get mb"), [line for line in ask("stats").splitlines() if "curr_items" in line]

    wait_until(lambda: ask("set mb 0 0 8\r\nprecious"))
    return Server("memcached", f"unix://{path}", contents)


def mongodb(stack, folder):
    path = folder / "mongod.sock"
    (folder / "mongo").mkdir()
    start(stack, "mongod", "--dbpath", folder / "mongo", "--bind_ip", path, "--nounixsocket")
    wait_until(path.exists)
    url = f"mongodb://{quote(str(path), safe='')}/theirs"
    database = stack.enter_context(pymongo.MongoClient(url)).theirs
    database.mb.insert_one({"_id": "precious"})
    return Server(
        "mongodb", url, lambda: (database.list_collection_names(), list(database.mb.find()))
    )


def mongodb_account(stack, folder):
    """Returns the URL of an account that can only read and write one database."""
    (port,) = free_ports(1)
    listen = ["--bind_ip", "127.0.0.1", "--port", port, "--nounixsocket"]
    start(stack, "mongod", "--dbpath", folder, *listen, "--auth")
    host = f"127.0.0.1:{port}"
    for login, user, role in (
        ("", "root", "root"),
        ("root:root@", "app", {"role": "readWrite", "db": "app"}),
    ):
        with pymongo.MongoClient(f"mongodb://{login}{host}") as client:
            client.admin.command("createUser", user, pwd=user, roles=[role])
    return f"mongodb://app:app@{host}/app?authSource=admin"


STORES = {
    postgres: ["postgres_btree", "postgres_hash"],
    redis: ["redis_set", "redis_hash", "redis_bloom"],
    redis_cluster: ["redis_cluster"],
    memcached: ["memcached"],
} | ({mongodb: ["mongodb"]} if shutil.which("mongod") else {})

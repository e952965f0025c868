#!/usr/bin/python3
"""Checks that run_bench's clients keep up with redis-benchmark and pgbench.

Each pair sends the same query over a Unix socket, one request at a time, to a server that this
script starts. The server has one CPU and the client another. Runs alternate.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from report.results import RowId, Run

KEYS = 100_000
BATCH = 256
SECONDS = 1.0
SERVER_CPU, CLIENT_CPU, *_ = map(str, sorted(os.sched_getaffinity(0)))


def client(*command: object, text: str = "", **environment: str) -> str:
    pinned = ["taskset", "-c", CLIENT_CPU, *map(str, command)]
    env = os.environ | environment
    return subprocess.check_output(pinned, input=text, env=env, text=True, stderr=subprocess.STDOUT)


@contextmanager
def server(command: list[object], socket: Path, user: str | None = None) -> Iterator[None]:
    pinned = ["taskset", "-c", SERVER_CPU, *map(str, command)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(pinned, cwd="/", user=user, stdout=quiet, stderr=quiet) as process:
        try:
            while process.poll() is None and not socket.exists():
                time.sleep(0.1)
            time.sleep(1)
            yield
        finally:
            process.terminate()


class Comparison:
    def __init__(self, run_bench: Path, folder: Path, turns: int) -> None:
        self.run_bench = run_bench
        self.folder = folder
        self.turns = turns

    def ours(self, row: RowId, keys: list[str], url: list[str]) -> float:
        """Keys a second."""
        out = self.folder / "result.json"
        selection = ["--structures", row.structure, "--workloads", "hit", "--modes", row.mode]
        length = ["--repetitions", "1", "--pass-seconds", SECONDS / 5]
        command = [self.run_bench, "--keys", "-", *selection, *length, *url, "--out", out]
        client(*command, text="\n".join(keys))
        return 1e9 / Run(json.loads(out.read_bytes())).rows[row].time

    def report(
        self, row: RowId, keys: list[str], url: list[str], tool: str, theirs: Callable[[], float]
    ) -> None:
        pairs = [(self.ours(row, keys, url), theirs()) for _ in range(self.turns)]
        ours, other = (statistics.median(rates) for rates in zip(*pairs, strict=True))
        ratio = statistics.median(a / b for a, b in pairs)
        print(f"{row.structure} {row.mode}: {ours:,.0f} keys/s; {tool} {other:,.0f}; {ratio:.2f}x")

    def redis(self) -> None:
        socket = self.folder / "redis.sock"
        keys = [f"k{i:012}" for i in range(KEYS)]  # as redis-benchmark writes k__rand_int__

        def theirs(command: str, depth: int, requests: int) -> float:
            options = ["-s", socket, "-c", 1, "-P", 1, "-r", KEYS, "-n", requests, "--csv"]
            words = [command, "names", *["k__rand_int__"] * depth]
            last_line = client("redis-benchmark", *options, *words).splitlines()[-1]
            return depth * float(last_line.split('"')[3])

        with server(["redis-server", "--port", 0, "--unixsocket", socket, "--save", ""], socket):
            adds = "".join(f"SADD names {key}\r\n" for key in keys)
            client("redis-cli", "-s", socket, "--pipe", text=adds)
            url = ["--redis-url", f"unix://{socket}"]
            row = RowId("redis_set", "hit", "loop")
            self.report(row, keys, url, "redis-benchmark", lambda: theirs("SISMEMBER", 1, 30_000))
            row = row._replace(mode="batch")
            self.report(
                row, keys, url, "redis-benchmark", lambda: theirs("SMISMEMBER", BATCH, 5000)
            )

    def postgres(self) -> None:
        programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        user = "postgres" if os.geteuid() == 0 else None
        if user:
            shutil.chown(self.folder, user)
        data = self.folder / "data"
        initdb = [str(programs / "initdb"), "-D", str(data), "-U", "bench", "-A", "trust", "-N"]
        subprocess.check_output([*initdb, "--no-locale"], user=user, cwd="/")
        url = f"host={self.folder} port=5432 user=bench dbname=postgres"
        script = self.folder / "query.sql"
        script.write_text(f"\\set k random(1, {KEYS})\nSELECT 1 FROM names WHERE k = :k;\n")

        def theirs() -> float:
            options = ["-n", "-M", "prepared", "-T", round(SECONDS), "-f", script, url]
            plans = "-c plan_cache_mode=force_generic_plan -c jit=off"
            output = client(programs / "pgbench", *options, PGOPTIONS=plans)
            return float(re.findall(r"tps = ([\d.]+)", output)[0])

        command: list[object] = [programs / "postgres", "-D", data, "-h", "", "-k", self.folder]
        with server([*command, "-p", 5432], self.folder / ".s.PGSQL.5432", user):
            table = (
                "CREATE TABLE names (k bytea NOT NULL);"
                f"INSERT INTO names SELECT i::text::bytea FROM generate_series(1, {KEYS}) i;"
                "CREATE UNIQUE INDEX ON names (k); VACUUM FREEZE ANALYZE names;"
            )
            client(programs / "psql", "-X", url, text=table)
            keys = [str(i) for i in range(1, KEYS + 1)]
            row = RowId("postgres_btree", "hit", "loop")
            self.report(row, keys, ["--postgres-url", url], "pgbench", theirs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run_bench", type=Path)
    parser.add_argument("--turns", type=int, default=9)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(arguments.run_bench.resolve(), Path(folder), arguments.turns)
        try:
            comparison.redis()
            comparison.postgres()
        except subprocess.CalledProcessError as error:
            print(f"client_parity.py: {error}\n{error.output}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

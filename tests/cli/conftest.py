import json
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/check"
RUN_BENCH = BUILD / "run_bench"
MEMBERSET = BUILD / "memberset"
FAULTY_BENCH = BUILD / "tests/faulty_bench"
PLANTED_BENCH = BUILD / "tests/planted_bench"
# Written by the first release, and never to be changed.
RELEASED = ROOT / "tests/cli/schema_1.json"
SCHEMA = json.loads((ROOT / "benchmarks/results/schema.json").read_text())
QUICK = ["--repetitions", "2", "--pass-seconds", "0.001"]


def call(*command, **options):
    return subprocess.run(
        list(map(str, command)),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
        **options,
    )


def read_result(path):
    """Every result that a test reads must be strict JSON and meet the schema."""
    document = json.loads(path.read_text(), parse_constant=pytest.fail)
    jsonschema.validate(document, SCHEMA)
    return document


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def under_way(arguments, out, rounds=10000, **options):
    """A run that has finished its first round. The block ends when the run has."""
    command = [RUN_BENCH, "--dataset", "1k", *arguments.split(), "--workloads", "mixed"]
    command += ["--repetitions", str(rounds), "--pass-seconds", "0.002", "--out", out]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **streams, **options) as parent:
        try:
            assert any("round 2 of" in line for line in parent.stderr)
            yield parent
            parent.communicate(timeout=120)
        finally:
            parent.kill()


@dataclass
class Outcome:
    status: int
    table: str
    path: Path
    document: dict

    @property
    def structures(self):
        return {each["name"]: each for each in self.document["structures"]}

    @property
    def medians(self):
        rows = self.document["benchmarks"]
        return {row["run_name"]: row for row in rows if row["run_type"] == "aggregate"}


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    def run(arguments, *more, program=RUN_BENCH, quick=QUICK, **options):
        path = tmp_path_factory.mktemp("run") / "result.json"
        done = call(program, *arguments.split(), *more, *quick, "--out", path, **options)
        assert path.exists(), done.stderr
        return Outcome(done.returncode, done.stdout, path, read_result(path))

    return run


@pytest.fixture(scope="session")
def everything(bench):
    return bench(
        "--dataset 3000 --structures memory,counting_bloom+radix_trie,binary_fuse+packed_set"
        " --workloads all --threads 1,2"
    )


@pytest.fixture(scope="session")
def curves(bench):
    return bench("fpr --capacity 1000 --structures bloom,cuckoo_filter --examples 3", quick=[])


@pytest.fixture
def edited(tmp_path):
    """Saves a copy of a result after `change` has had its way with the document."""

    def save(change, source=RELEASED):
        document = json.loads(source.read_text())
        change(document)
        path = tmp_path / f"edited-{len(list(tmp_path.iterdir()))}.json"
        path.write_text(json.dumps(document))
        return path

    return save


def structure(document, name):
    return next(each for each in document["structures"] if each["name"] == name)


def rename(document, old, new):
    document.update(json.loads(json.dumps(document).replace(old, json.dumps(new)[1:-1])))


@pytest.fixture
def open_folder():
    """A short path that other users can reach, as a server's Unix socket needs."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        Path(name).chmod(0o1777)
        yield Path(name)

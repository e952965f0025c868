"""Key files as they arrive: compressed, in archives, damaged, and on a terminal."""

import os
import pty
import subprocess

import pytest

from conftest import QUICK, RUN_BENCH, call

KEYS = "".join(f"user{i * 7919}\n" for i in range(40_000))
FILTERS = ["gzip", "bzip2", "xz", "lzma", "zstd", "lz4"]
ARCHIVES = ["zip", "tar", "tar.gz", "tar.xz", "7z"]
CHEAP = ["--structures", "bloom", "--workloads", "hit", "--modes", "loop", *QUICK]


def compress(program, text=KEYS):
    return subprocess.run([program], input=text.encode(), capture_output=True, check=True).stdout


def archive(folder, kind, members):
    for name, text in members.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    call("bsdtar", "-acf", f"made.{kind}", *members, cwd=folder, check=True)
    return (folder / f"made.{kind}").read_bytes()


def pack(folder, kind):
    return compress(kind) if kind in FILTERS else archive(folder, kind, {"list.txt": KEYS})


def read(folder, data, *options):
    (folder / "keys").write_bytes(data)
    return call(RUN_BENCH, "--keys", "keys", *CHEAP, *options, cwd=folder)


def assert_reads_all(done, keys="40,000"):
    assert done.returncode == 0, done.stderr
    assert f"read {keys} keys and 0 duplicates" in done.stderr


def assert_refused(done, cause):
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize("kind", FILTERS + ARCHIVES)
def test_a_packed_list_is_read_whole_or_refused(tmp_path, kind):
    data = pack(tmp_path, kind)
    assert_reads_all(read(tmp_path, data))
    assert_refused(read(tmp_path, data[: len(data) // 2]), "cut short")
    assert_refused(read(tmp_path, data + b"one more key\n" * 100), "other data")


@pytest.mark.parametrize("kind", ["gzip", "bzip2", "xz", "zstd", "lz4", "zip", "tar.gz", "7z"])
def test_damage_never_gives_other_keys(tmp_path, kind):
    data = pack(tmp_path, kind)
    for place in range(1, 6):
        damaged = bytearray(data)
        damaged[len(data) * place // 7] ^= 4
        assert read(tmp_path, damaged).returncode == 2


@pytest.mark.parametrize("program", ["gzip", "bzip2", "xz", "zstd"])
def test_streams_end_to_end_are_one_file(tmp_path, program):
    assert_reads_all(read(tmp_path, compress(program) + compress(program, "ann\n")), "40,001")


@pytest.mark.parametrize("kind", ["gzip", "zstd", "zip", "tar.gz"])
def test_a_packed_list_comes_through_a_pipe(tmp_path, kind):
    command = [RUN_BENCH, "--keys", "-", *CHEAP]
    done = subprocess.run(command, input=pack(tmp_path, kind), capture_output=True, cwd=tmp_path)
    assert (done.returncode, b"read 40,000 keys" in done.stderr) == (0, True)


@pytest.mark.parametrize("kind", ["zip", "tar.gz", "7z"])
def test_an_archive_must_hold_one_file(tmp_path, kind):
    for first in ("ann\n", "# Read me\n"):
        several = archive(tmp_path, kind, {"README": first, "list.txt": KEYS})
        assert_refused(read(tmp_path, several), "several files")
    assert read(tmp_path, pack(tmp_path, kind) * 2).returncode == 2
    from_a_mac = {"__MACOSX/._list.txt": "\0\5\26\7", "list.txt": KEYS}
    assert_reads_all(read(tmp_path, archive(tmp_path, kind, from_a_mac)))
    assert_refused(read(tmp_path, archive(tmp_path, kind, {"a.csv": "name\nann\n"})), "--column")


def test_the_options_reach_the_reader(tmp_path):
    hosts = compress("xz", "# Title\n0.0.0.0 a.example\n0.0.0.0 b.example\t# ad\n")
    done = read(tmp_path, hosts, "--column", "2", "--separator", "space", "--comment", "#")
    assert "2 keys and 0 duplicates from column 2 of 2, split at spaces" in done.stderr
    assert "of 9 to 9 bytes; blank rows: 0, trimmed: 0, comments: 1\n" in done.stderr
    tabs = b'name\tbio\nann\t"hi\nbob\tx\ncyd\tbye"\n'
    assert_reads_all(read(tmp_path, tabs, "--column", "name", "--no-quotes"), "3")
    assert_reads_all(read(tmp_path, tabs, "--column", "name", "--quotes"), "1")
    assert_reads_all(read(tmp_path, b"# a\n# b\n", "--comment", ""), "2")
    assert_refused(read(tmp_path, tabs, "--separator", "::"), "'::' is not")


def test_only_a_terminal_sees_the_first_keys(tmp_path):
    logged = read(tmp_path, b"hunter2\n\x1b[2Jwipe\nthird\nfourth\n", "--out", "out.json")
    assert "hunter2" not in logged.stdout + logged.stderr + (tmp_path / "out.json").read_text()

    screen, terminal = pty.openpty()
    command = [RUN_BENCH, "--keys", "keys", *CHEAP]
    done = subprocess.run(command, stderr=terminal, stdout=subprocess.PIPE, cwd=tmp_path)
    shown = os.read(screen, 4096).decode()
    os.close(terminal)
    os.close(screen)
    assert '"hunter2"\r\n  "\\x1b[2Jwipe"\r\n  "third"\r\n' in shown
    assert "fourth" not in shown
    assert b"hunter2" not in done.stdout

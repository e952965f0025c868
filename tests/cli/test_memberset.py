"""memberset, as a shell pipeline or another program calls it."""

import ctypes
import fcntl
import gzip
import os
import pty
import random
import resource
import select
import signal
import subprocess
import termios
from contextlib import contextmanager
from pathlib import Path

import pytest

from conftest import MEMBERSET, QUICK, RUN_BENCH, call, wait_until

EXACT = ["packed_set", "static_tree", "radix_trie"]
FILTERS = [
    "blocked_bloom",
    "ribbon_filter",
    "binary_fuse",
    "cuckoo_filter",
    "bloom",
    "counting_bloom",
]
# The lines are of many lengths, and together longer than several of the blocks that are read.
KEYS = [b"user%d" % (i * 7919) + b"x" * (i % 41) for i in range(30_000)]
OTHERS = [key + b"!" for key in KEYS]


def text(lines):
    return b"".join(line + b"\n" for line in lines)


def run(*arguments, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.run([MEMBERSET, *arguments], timeout=60, **streams | options)


def query(path, lines, *options):
    done = run("query", path, *options, input=lines)
    return done.returncode, done.stdout


def info(path):
    return dict(line.split(": ") for line in call(MEMBERSET, "info", path).stdout.splitlines())


def assert_refused(done, cause):
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert cause in done.stderr.decode()
    assert not done.stdout


@pytest.fixture
def build(tmp_path):
    def save(keys, *options, structure="packed_set"):
        path = tmp_path / "keys.set"
        arguments = ["--keys", "-", "--structure", structure, "--out", path, *options]
        done = run("build", *arguments, input=keys)
        assert (done.returncode, done.stdout) == (0, b""), done.stderr
        return path

    return save


@pytest.fixture
def names(build):
    return build("ann\nbob\nzoë\n".encode())


@pytest.fixture
def silent_input():
    """Whoever reads this waits for ever."""
    reader, writer = os.pipe()
    yield reader
    os.close(reader)
    os.close(writer)


@contextmanager
def coprocess(path, stdin=subprocess.PIPE):
    command = [MEMBERSET, "query", path]
    with subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            yield process
        finally:
            process.kill()


def answer(process):
    assert select.select([process.stdout], [], [], 30)[0]
    return process.stdout.readline()


@pytest.mark.parametrize("structure", EXACT + FILTERS)
def test_each_line_is_in_one_output_in_its_order(build, structure):
    is_exact = structure in EXACT
    rate = [] if is_exact else ["--fpr", "0.002"]
    path = build(text(KEYS), *rate, "--seed", "1", structure=structure)
    lines = random.Random(1).sample(KEYS + OTHERS, 2 * len(KEYS))
    status, printed = query(path, text(lines))
    found = set(printed.splitlines())
    assert (status, printed) == (0, text(line for line in lines if line in found))
    assert query(path, text(lines), "--absent") == (0, text(x for x in lines if x not in found))
    assert query(path, text(lines), "--count") == (0, b"%d\n" % len(found))
    assert found >= set(KEYS)
    assert len(found) - len(KEYS) in (range(1) if is_exact else range(10, 100))

    described = info(path)
    if not is_exact:
        assert described.pop("target fpr") == "0.002"
        assert 0.0005 < float(described.pop("expected fpr")) < 0.0021
    assert described == {
        "kind": structure,
        "keys": str(len(KEYS)),
        "exact": "yes" if is_exact else "no",
        "bytes": str(path.stat().st_size),
        "key type": "text",
        "fold case": "no",
        "format version": "2",
    }


@pytest.mark.parametrize("structure", EXACT + FILTERS)
def test_repeated_keys_change_nothing(build, structure):
    once = info(build(text(KEYS[:500]), "--seed", "1", structure=structure))
    assert once["keys"] == "500"
    assert info(build(text(KEYS[:500] * 20), "--seed", "1", structure=structure)) == once


@pytest.mark.parametrize("structure", ["packed_set", "binary_fuse"])
def test_only_a_seed_makes_the_same_file_twice(build, structure):
    def saved(*options):
        return build(text(KEYS), *options, structure=structure).read_bytes()

    assert saved("--seed", "7") == saved("--seed", "7")
    assert saved() != saved()


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (b"\xef\xbb\xbf ann\t\r\n\r\nbob\rann\n\\N\n", ""),
        (gzip.compress(b'Members\nid;Name\n1;ann\n2;"bob"\n'), "--column name"),
        (b'{"name":"ann"}\n{"name":null}\n{"name":"bob"}\n', "--column NAME"),
        (b"# Title\n0.0.0.0 ann\n0.0.0.0 bob # ad\n", "--column 2 --separator space --comment #"),
        (b'name\tbio\nann\t"hi\nbob\tbye"\n', "--column name --no-quotes"),
        (b"id,name\n1,ann\n2,bob\n", "--column name --whole-lines"),
        ("ANN\nａｎｎ\nBob\n".encode("utf-16"), "--fold-case"),
    ],
    ids=["list", "csv", "json", "hosts", "tsv", "column-prevails", "folded"],
)
def test_it_reads_the_keys_that_run_bench_reads(build, tmp_path, data, options):
    path = build(data, *options.split())
    assert info(path)["keys"] == "2"
    assert query(path, b"ann\nbob\n") == (0, b"ann\nbob\n")
    (tmp_path / "keys").write_bytes(data)
    cheap = ["--structures", "bloom", "--workloads", "hit", "--modes", "loop", *QUICK]
    done = call(RUN_BENCH, "--keys", "keys", *options.split(), *cheap, cwd=tmp_path)
    assert "read 2 keys" in done.stderr


@pytest.mark.parametrize(
    "data",
    [b"", b"id,name\n1,ann\n2,bob\n", gzip.compress(text(KEYS))[:-9]],
    ids=["empty", "table", "cut"],
)
def test_a_key_file_that_run_bench_refuses_leaves_the_old_set(names, tmp_path, data):
    (tmp_path / "keys").write_bytes(data)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = run("build", "--keys", "keys", "--structure", "bloom", "--out", names, cwd=tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    theirs = call(RUN_BENCH, "--keys", "keys", cwd=tmp_path).stderr
    assert_refused(done, theirs.removeprefix("run_bench"))


def test_a_write_that_fails_leaves_the_old_set(names):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    arguments = ["--keys", "-", "--structure", "packed_set", "--out", names]
    done = run("build", *arguments, input=text(KEYS), preexec_fn=limit_file_size)
    assert_refused(done, "cannot write")
    assert list(names.parent.iterdir()) == [names]
    assert info(names)["keys"] == "3"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--structure trie --out a.set", "'trie' is not one of the exact sets (packed_set"),
        ("--structure packed_set --fpr 0.01 --out a.set", "packed_set is exact"),
        *(
            (f"--structure bloom --fpr {p} --out a.set", "not a rate")
            for p in ["0", "1", "nan", "1%"]
        ),
        ("--structure bloom --seed -1 --out a.set", "not a whole number"),
        ("--structure bloom --out missing/a.set", "cannot write missing/a.set"),
        ("--structure bloom --out .", "not a regular file"),
        ("--structure bloom --out -", "standard output"),
        ("--structure bloom", "--out is required"),
    ],
)
def test_bad_options_are_refused_before_any_key_is_read(tmp_path, silent_input, options, cause):
    done = run("build", "--keys", "-", *options.split(), stdin=silent_input, cwd=tmp_path)
    assert_refused(done, cause)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("keys", "out"), [("keys", "./keys"), ("keys", "link"), ("-", "keys")])
def test_the_key_file_is_never_replaced(tmp_path, keys, out):
    (tmp_path / "keys").write_text("ann\n")
    (tmp_path / "link").symlink_to("keys")
    arguments = ["--keys", keys, "--structure", "bloom", "--out", out]
    with (tmp_path / "keys").open() as stdin:
        assert_refused(run("build", *arguments, stdin=stdin, cwd=tmp_path), "is the key file")
    assert (tmp_path / "keys").read_text() == "ann\n"


@pytest.mark.parametrize("structure", ["packed_set", "binary_fuse"])
def test_queries_are_folded_if_the_keys_were(build, structure):
    keys = text([*KEYS, b"Ann", "Straße".encode()])
    wide = [" ａＮｎ".encode(), "STRASSE\u200b".encode()] * 300
    lines = [key.upper() for key in KEYS] + [b"\tANN "] * 300 + wide
    lines = text(random.Random(1).sample(lines, len(lines)))
    path = build(keys, "--fold-case", structure=structure)
    assert info(path)["fold case"] == "yes"
    assert query(path, lines) == (0, lines)
    assert query(path, "\u200b\n\nann\n".encode(), "--absent") == (1, b"")
    assert query(build(keys), lines) == (1, b"")


def test_a_query_exits_as_grep_does(names):
    assert query(names, b"cyd\nann") == (0, b"ann\n")
    assert query(names, b"cyd\n") == (1, b"")
    assert query(names, b"") == (1, b"")
    assert query(names, b"ann\n", "--absent") == (1, b"")
    assert query(names, b"cyd\n", "--count") == (1, b"0\n")
    assert query(names, b"cyd\nann\ncyd\n", "--absent", "--count") == (0, b"2\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_read_as_those_of_a_list(names, encoding, end):
    data = ("\ufeff" + end.join(["zoë", "", " \t", "cyd", " ann\t", ""] * 20_000)).encode(encoding)
    assert query(names, data) == (0, "zoë\n ann\t\n".encode() * 20_000)
    assert query(names, data, "--absent") == (0, b"cyd\n" * 20_000)


def test_keys_may_be_any_bytes_up_to_the_limit(build):
    keys = text([b"a\0\0\0\0b", b"caf\xe9", b"\\N", b"k" * 65535])
    path = build(keys, "--whole-lines")
    assert query(path, keys + b"a\ncaf\n" + b"k" * 65534, "--whole-lines") == (0, keys)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"caf\xe9", b"is not UTF-8"),
        (b"k" * 65536, b"is longer"),
        (b" " * 10**6 + b"ann", b"is longer"),
    ],
    ids=["latin-1", "long", "padded"],
)
def test_a_line_that_cannot_be_looked_up_is_reported(build, line, cause):
    path = build(b"ann\nbob\n", "--fold-case")
    for options, printed in [([], b"ann\nbob\n"), (["--absent"], b"cyd\n")]:
        done = run("query", path, *options, input=text([b"ann", line, b"cyd", b"bob", line])[:-1])
        assert (done.returncode, done.stdout) == (2, printed)
        assert b"line 2 " + cause in done.stderr
        assert done.stderr.endswith(b"not looked up: 2\n")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (gzip.compress(text(KEYS)), "not text"),
        ("ann\nbob\n".encode("utf-16-le"), "not text"),
        ("ann".encode("utf-16")[:-1], "byte-order mark names"),
    ],
    ids=["gzip", "no-mark", "cut"],
)
def test_input_that_is_not_text_is_refused(names, data, cause):
    assert_refused(run("query", names, "--absent", input=data), cause)


def test_memory_does_not_grow_with_the_input(names):
    with coprocess(names) as process:
        for filler in [b"cyd\n", b"long"]:
            for _ in range(100):
                process.stdin.write(filler * 250_000)
        process.stdin.write(b"\nann\n")
        assert answer(process) == b"ann\n"
        status = Path(f"/proc/{process.pid}/status").read_text()
        assert int(status.partition("VmHWM:")[2].split()[0]) < 40_000  # This is in kB.


def test_a_coprocess_answers_each_line_from_the_set_that_it_opened(build):
    with coprocess(build(b"a\nbob\n")) as process:
        for sent, expected in [(b"a\n", b"a\n"), (b"cyd\nbob\r", b"bob\n"), (b"\na\nb", b"a\n")]:
            process.stdin.write(sent)
            assert answer(process) == expected
        build(b"cyd\n")
        process.stdin.write(b"ob\n")
        assert answer(process) == b"bob\n"
        process.stdin.close()
        assert process.wait(30) == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_text_may_arrive_a_byte_at_a_time(names, encoding):
    with coprocess(names) as process:
        for byte in "zoë\r\n".encode(encoding):
            process.stdin.write(bytes([byte]))
            wait_until(lambda: not any(fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4))))
        assert answer(process) == "zoë\n".encode()


def test_a_terminal_is_answered_a_line_at_a_time(names):
    keyboard, terminal = pty.openpty()
    with coprocess(names, stdin=terminal) as process:
        os.write(keyboard, b"ann\n")
        assert answer(process) == b"ann\n"
        os.write(keyboard, b"\x04")
        assert process.wait(30) == 0
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize("arguments", [["query"], ["query", "--count"], ["info"]])
def test_output_that_is_lost_is_an_error(names, arguments):
    with Path("/dev/full").open("wb") as full:
        assert_refused(run(*arguments, names, input=b"ann\n", stdout=full), "cannot write")


def test_input_that_cannot_be_read_is_an_error(names):
    assert_refused(run("query", names, preexec_fn=lambda: os.close(0)), "standard input")


@pytest.mark.parametrize("restore_signals", [True, False])
def test_a_closed_pipe_ends_it_quietly(names, restore_signals):
    reader, writer = os.pipe()
    os.close(reader)
    done = run("query", names, input=b"ann\n", stdout=writer, restore_signals=restore_signals)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


@pytest.mark.parametrize("command", ["query", "info"])
def test_a_file_that_is_not_a_whole_set_is_refused(names, command):
    whole = names.read_bytes()
    for data, cause in [
        (b"", "empty"),
        (b"ann\nbob\n", "not a structure"),
        (whole[:20], "cut short"),
        (whole[:-1], "cut short"),
        (whole + b"\n", "damaged"),
        (whole[:-1] + bytes([whole[-1] ^ 1]), "damaged"),
    ]:
        names.write_bytes(data)
        assert_refused(run(command, names, input=b"ann\n"), cause)
    assert_refused(run(command, names.parent, input=b""), "not a regular file")
    assert_refused(run(command, names.parent / "a\nb", input=b""), "No such file")


def test_a_kind_that_it_cannot_query_is_named(names):
    data = names.read_bytes().replace(b"packed_set", b"bloom+trie")
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.restype = ctypes.c_uint64
    checksum = xxh3(data[16:], ctypes.c_size_t(len(data) - 16))
    names.write_bytes(data[:8] + checksum.to_bytes(8, "little") + data[16:])
    assert_refused(run("query", names, input=b"ann\n"), "holds a bloom+trie")
    assert (info(names)["kind"], info(names)["keys"]) == ("bloom+trie", "unknown")


def test_help_and_version():
    assert call(MEMBERSET, "--version").stdout.split()[1] in call(RUN_BENCH, "--version").stdout
    assert "Exit status" in call(MEMBERSET, "--help", check=True).stdout
    described = call(MEMBERSET, "build", "--help", check=True).stdout
    assert all(word in described for word in [*EXACT, *FILTERS, "--column"])
    assert_refused(run(), "build, query or info")
    assert_refused(run("search"), "search")

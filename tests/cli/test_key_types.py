"""--key-type, in run_bench and in memberset."""

import json
import random
import uuid

import pytest

from conftest import MEMBERSET, QUICK, RUN_BENCH, call

FIXED = ["absl_flat_hash_set", "tsl_robin_set", "sorted_offsets"]
UUID = uuid.UUID("123e4567-e89b-12d3-a456-426614174000")


def write(path, keys):
    path.write_text("".join(f"{key}\n" for key in keys))
    return path


def bytes_a_key(run, name):
    return run.structures[name]["memory_bytes"] / run.document["dataset"]["keys"]


def test_every_contender_takes_any_bytes_or_is_skipped(bench):
    run = bench(
        "--dataset 500 --kind ids --key-type u64 --structures memory"
        " --workloads hit,prefix,churn --modes loop,batch"
    )
    assert run.status == 0
    assert "NUL" in run.structures["judy"]["reason"]
    for row in ["sorted_offsets/prefix/loop", "tsl_robin_set/churn/loop", "packed_set/hit/batch"]:
        assert row in run.medians


# No peer has an array of 12 bytes, so those keys are strings.
@pytest.mark.parametrize(("width", "stored"), [(8, 8), (16, 16), (20, 20), (32, 32), (12, 16)])
def test_peers_hold_keys_of_the_usual_widths_by_value(bench, tmp_path, width, stored):
    source = random.Random(width)
    # Half of the keys differ only in their last bytes.
    keys = [source.randbytes(width if i % 2 else 4).rjust(width, b"\n").hex() for i in range(7000)]
    run = bench(
        f"--keys {write(tmp_path / 'keys', keys)} --key-type hex --structures {','.join(FIXED)}"
        " --workloads mixed,near_miss,prefix,insert,churn --modes loop,batch"
    )
    assert [run.structures[name]["status"] for name in FIXED] == ["ok"] * 3
    assert run.document["dataset"]["mean_length"] == width
    assert bytes_a_key(run, "sorted_offsets") == pytest.approx(stored, rel=0.03)
    slots = {"absl_flat_hash_set": (8192, 1), "tsl_robin_set": (16384, 8)}
    for name, (count, overhead) in slots.items():
        by_value = run.structures[name]["memory_bytes"] < 1.03 * count * (width + overhead)
        assert by_value == (width != 12), name


def test_the_default_run_finds_that_ids_fit_in_ten_bytes_each(bench):
    run = bench("--dataset 20k --kind ids --key-type u64 --workloads mixed --modes loop")
    assert bytes_a_key(run, "sorted_offsets") < 8.1
    advice = call(RUN_BENCH, "recommend", run.path, "--max-memory", "200kB").stdout
    assert "sorted_offsets" in advice.split("Within the limits")[1].split("\n\n")[0]


@pytest.mark.parametrize(("kind", "key_type"), [("ids", "u64"), ("uuids", "uuid"), ("sha1", "hex")])
def test_a_generated_kind_is_text_until_its_type_is_given(bench, tmp_path, kind, key_type):
    one_row = "--structures bloom --workloads hit --modes loop"
    keys = tmp_path / "keys"
    keys.write_text(call(RUN_BENCH, "generate", "--dataset", 500, "--kind", kind).stdout)
    as_text = call(RUN_BENCH, "--keys", keys, *one_row.split(), *QUICK, "--out", tmp_path / "text")
    assert f"--key-type {key_type} measures them" in as_text.stderr
    assert json.loads((tmp_path / "text").read_text())["dataset"]["key_type"] == "text"

    read = bench(f"--keys {keys} --queries {keys} --key-type {key_type} {one_row}")
    generated = bench(f"--dataset 500 --kind {kind} --key-type {key_type} {one_row}")
    assert read.document["dataset"]["key_type"] == key_type
    assert read.document["dataset"]["fingerprint"] == generated.document["dataset"]["fingerprint"]
    assert f"keys as {key_type}" in read.table
    compared = call(RUN_BENCH, "compare", tmp_path / "text", read.path)
    assert (compared.returncode, "different datasets" in compared.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--dataset 1k --key-type u64", "--kind ids"),
        ("--dataset 1k --kind ids --key-type int", "not text, hex, uuid or u64"),
        ("--keys short --key-type hex --fold-case", "--fold-case is for text"),
        ("--keys short --queries long --key-type hex", "queries have 4 hex digits"),
        ("--keys short --queries long --key-type u64", "long: line 2 is not a whole number"),
        ("--keys every --key-type hex", "no absent one"),
    ],
)
def test_a_run_names_what_is_wrong(tmp_path, arguments, cause):
    write(tmp_path / "short", ["01", "02"])
    write(tmp_path / "long", ["0001", "00ff"])
    write(tmp_path / "every", [f"{byte:02x}" for byte in range(256)])
    done = call(RUN_BENCH, *arguments.split(), *QUICK, cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("key_type", "key", "present", "absent"),
    [
        ("u64", 10, ["10", " 0010", "0xa"], ["0", "2560"]),
        ("hex", "0a00", ["0A00", "0x0a00"], ["0a", "0a01"]),
        ("uuid", UUID, [UUID.hex.upper(), UUID.urn, f"{{{UUID}}}"], ["0" * 32]),
    ],
)
def test_memberset_decodes_queries_as_it_did_the_keys(tmp_path, key_type, key, present, absent):
    saved = tmp_path / "set"
    options = ["--key-type", key_type, "--structure", "packed_set", "--out", saved]
    assert call(MEMBERSET, "build", "--keys", "-", *options, input=f"{key}\n").returncode == 0
    assert f"key type: {key_type}\n" in call(MEMBERSET, "info", saved).stdout

    # There are more lines than one batch holds.
    lines = "\n".join([*present, "", *absent] * 700)
    found = call(MEMBERSET, "query", saved, input=lines)
    assert (found.returncode, found.stdout.splitlines()) == (0, present * 700)
    assert call(MEMBERSET, "query", saved, "--absent", input=lines).stdout.split() == absent * 700

    done = call(MEMBERSET, "query", saved, "--absent", input=f"{key}\nnobody\n{absent[0]}\n")
    assert (done.returncode, done.stdout) == (2, f"{absent[0]}\n")
    assert "line 2 " in done.stderr

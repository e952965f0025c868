"""run_bench with standard streams that are closed, full or cut off."""

import pytest

from conftest import QUICK, RELEASED, RUN_BENCH, call, read_result

RUN = f"--dataset 1k --structures bloom,packed_set --workloads hit {' '.join(QUICK)} --out out.json"


def shell(arguments, folder):
    return call("bash", "-o", "pipefail", "-c", f'"$0" {arguments}', RUN_BENCH, cwd=folder)


def assert_saved(folder):
    statuses = [each["status"] for each in read_result(folder / "out.json")["structures"]]
    assert statuses == ["ok", "ok"]


@pytest.mark.parametrize(
    "redirection", [">&-", "2>&-", "<&- >&- 2>&-", "2>/dev/full", "2>&1 | head -1", "2>&1 | true"]
)
def test_the_run_is_measured_and_saved(tmp_path, redirection):
    assert shell(f"{RUN} {redirection}", tmp_path).returncode == 0
    assert_saved(tmp_path)


@pytest.mark.parametrize(
    "arguments",
    [
        RUN,
        "--version",
        "list",
        "generate --dataset 100k",
        f"export {RELEASED} --format bencher",
        f"recommend {RELEASED}",
    ],
)
def test_output_that_is_lost_is_an_error(tmp_path, arguments):
    done = shell(f"{arguments} >/dev/full", tmp_path)
    assert done.returncode == 2
    assert done.stderr.endswith("cannot write the output: No space left on device\n")
    if arguments == RUN:
        assert_saved(tmp_path)


def test_a_reader_may_stop_early(tmp_path):
    done = shell("generate --dataset 1m | head -1", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_list_of_paths_must_be_written(tmp_path):
    done = shell(f"{RUN} --paths-to missing/paths", tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "cannot write missing/paths" in done.stderr
    assert shell(f"{RUN} --paths-to /dev/full", tmp_path).returncode == 2
    assert_saved(tmp_path)

import json
import os

from conftest import BUILD, QUICK, ROOT, call


def test_bench_sh_runs_and_draws_from_any_folder(tmp_path):
    arguments = ["--dataset", "100,1k", "--structures", "bloom,packed_set", "--workloads", "mixed"]
    done = call(
        ROOT / "scripts/bench.sh",
        *arguments,
        *QUICK,
        cwd=tmp_path,
        env=os.environ | {"MEMBERBENCH_BUILD": str(BUILD)},
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("100 keys")
    drawn = {path.stem for path in tmp_path.glob("results/*-plots/*.png")}
    assert drawn == {"latency", "tail", "memory", "fpr", "latency_vs_memory", "size_sweep"}


def test_bench_sh_outlives_its_standard_error(tmp_path):
    arguments = f"--dataset 100 --structures bloom --workloads hit {' '.join(QUICK)} --out out.json"
    script = f'"$0" {arguments} 2>&1 | true'
    env = os.environ | {"MEMBERBENCH_BUILD": str(BUILD)}
    call("bash", "-c", script, ROOT / "scripts/bench.sh", cwd=tmp_path, env=env)
    assert (tmp_path / "out-plots/index.html").exists()


def test_ratios_pair_the_rounds_against_the_fastest_peer(everything, tmp_path):
    document = json.loads(everything.path.read_text())
    document["busy"] = False
    times = {"packed_set": 10, "tsl_robin_set": 25}
    for row in document["benchmarks"]:
        row["real_time"] = times.get(row["structure"], 90) * (1 + row.get("repetition_index", 0))
    (tmp_path / "made.json").write_text(json.dumps(document))
    done = call(
        ROOT / "scripts/ratios.py",
        tmp_path / "made.json",
        env=os.environ | {"MEMBERBENCH_BUILD": str(BUILD)},
    )
    assert "| 3,000 `usernames` | 2.50 / 2.50 / 2.50 |" in done.stdout


def test_regress_sh_refuses_what_is_not_a_commit():
    done = call(ROOT / "scripts/regress.sh", "no-such-commit")
    assert done.returncode == 2
    assert "no commit 'no-such-commit'" in done.stderr

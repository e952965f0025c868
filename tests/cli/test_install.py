"""What others get: the installed program, and the examples built outside this project."""

import os
import re
import shutil
import subprocess

import pytest

from conftest import BUILD, QUICK, ROOT, call, read_result

AS_ORDINARY_USER = {"user": "nobody"} if os.geteuid() == 0 else {}


def succeed(*command, **options):
    done = call(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def prefix(open_folder):
    """Moved after the install, so that nothing can depend on where it was."""
    succeed("cmake", "--install", BUILD, "--prefix", open_folder / "first")
    return (open_folder / "first").rename(open_folder / "prefix")


def commit_all(folder):
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    succeed(*git, "init", "--initial-branch", "main")
    succeed(*git, "add", ".")
    succeed(*git, "commit", "--message", "All of it")
    return succeed(*git, "rev-parse", "HEAD")


def configure(example, folder, *options):
    shutil.copytree(ROOT / "examples" / example, folder / "source")
    succeed("cmake", "-S", folder / "source", "-B", folder / "build", "-G", "Ninja", *options)
    return folder / "build"


def test_the_installed_program_runs_and_draws_as_an_ordinary_user(prefix, open_folder):
    program = prefix / "bin/run_bench"
    assert str(ROOT) not in succeed("ldd", program)
    options = {
        "cwd": open_folder,
        "env": os.environ | {"HOME": str(open_folder)},
    } | AS_ORDINARY_USER
    assert succeed(program, "--version", **options).startswith("memberbench 0.")
    succeed(program, "--dataset", "1k", "--workloads", "mixed", *QUICK, **options)
    assert "batch" in succeed(program, "list", **options).partition("redis_set")[2].split("\n")[0]
    (result,) = open_folder.glob("results/*.json")
    succeed(program, "report", result, "--out", "plots", **options)
    assert "Fastest exact" in (open_folder / "plots/index.html").read_text()


def test_the_installed_memberset_works_and_links_nothing_of_the_suite(prefix, tmp_path):
    program = prefix / "bin/memberset"
    arguments = ["--keys", "-", "--structure", "packed_set", "--out", tmp_path / "names.set"]
    succeed(program, "build", *arguments, input="ann\nbob\n")
    assert succeed(program, "query", tmp_path / "names.set", input="bob\ncyd\n") == "bob\n"
    needed = re.findall(r"NEEDED +lib([\w+]+)", succeed("objdump", "-p", program))
    readers = {"archive", "csv", "fmt", "icuuc", "simdjson"}
    assert readers <= set(needed) <= readers | {"c", "m", "gcc_s", "stdc++"}


def test_memberset_is_configured_without_the_peers(tmp_path):
    peers = ["absl", "benchmark", "Boost", "nlohmann_json", "tsl-robin-map"]
    options = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{peer}=ON" for peer in peers]
    options += ["-DMEMBERBENCH_SUITE=OFF", "-DMEMBERBENCH_MEMBERSET=ON"]
    succeed("cmake", "-S", ROOT, "-B", tmp_path, "-G", "Ninja", *options)
    commands = succeed("ninja", "-C", tmp_path, "-t", "commands", "memberset")
    assert "-o memberset" in commands
    assert "absl" not in commands


FOLDING_PROJECT = """cmake_minimum_required(VERSION 3.22)
project(folding CXX)
{}
add_executable(folding folding.cpp)
target_link_libraries(folding PRIVATE memberbench::{})
"""
FOLDING_PROGRAM = """#include <memberbench/structures/fold_case.h>
int main() { return memberbench::fold_case("Straße") == "strasse" ? 0 : 1; }
"""


@pytest.mark.parametrize(
    "source", ["find_package(memberbench REQUIRED)", f'add_subdirectory("{ROOT}" memberbench)']
)
def test_only_case_folding_needs_icu(prefix, tmp_path, source):
    def can_configure(target, *options):
        (tmp_path / "CMakeLists.txt").write_text(FOLDING_PROJECT.format(source, target))
        command = ["cmake", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", *options]
        return call(*command, cwd=tmp_path).returncode == 0

    (tmp_path / "folding.cpp").write_text(FOLDING_PROGRAM)
    assert can_configure("structures", "-DCMAKE_DISABLE_FIND_PACKAGE_ICU=ON")
    assert not can_configure("fold_case", "-DCMAKE_DISABLE_FIND_PACKAGE_ICU=ON")
    assert can_configure("fold_case", "-DCMAKE_DISABLE_FIND_PACKAGE_ICU=OFF")
    succeed("cmake", "--build", tmp_path / "build")
    succeed(tmp_path / "build/folding")


def test_no_library_is_loaded_from_the_current_folder(tmp_path):
    (tmp_path / "libstdc++.so.6").write_text("not a library")
    assert succeed(BUILD / "run_bench", "--version", cwd=tmp_path)


def test_a_custom_contender_gets_the_whole_command_line(prefix, tmp_path):
    build = configure("custom_contender", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    commit = commit_all(tmp_path / "source")
    commands = succeed("cmake", "--build", build, "--verbose")
    arguments = ["--dataset", "1k", "--structures", "by_length,bloom+by_length,static_tree", *QUICK]
    succeed(build / "my_bench", *arguments, "--out", "run.json", cwd=tmp_path)
    document = read_result(tmp_path / "run.json")
    assert [each["status"] for each in document["structures"]] == ["ok"] * 3
    assert commit.startswith(document["context"]["commit"] or "none")
    assert set(document["context"]["flags"].split()) <= set(commands.split())
    succeed(build / "my_bench", "report", "run.json", "--out", "plots", cwd=tmp_path)
    assert "by_length" in (tmp_path / "plots/index.html").read_text()

    gate = [build / "my_bench", "gate", tmp_path / "baseline.json", "--dataset", "1k"]
    succeed(*gate, "--refresh")
    assert re.search(r"by_length/mixed/loop instructions .* same", succeed(*gate))

    source = tmp_path / "source/my_bench.cpp"
    search = "std::ranges::binary_search(shelves_[key.size()], key)"
    scan = "std::ranges::count(shelves_[key.size()], key) > 0"
    source.write_text(source.read_text().replace(search, scan))
    succeed("cmake", "--build", build)
    done = call(*gate)
    assert done.returncode == 1
    assert re.search(r"by_length/mixed/loop instructions .* worse", done.stdout)

    source.write_text(source.read_text().replace("string_view key) const", "string_view key)"))
    done = call("cmake", "--build", build)
    (error,) = [line for line in done.stdout.splitlines() if "error:" in line]
    assert "a contender needs 'bool contains(std::string_view) const'" in error


def check_signup(build):
    succeed("cmake", "--build", build)
    signup = [build / "signup", build / "names"]
    assert succeed(*signup, input="ann\nann\n") == "ann is yours\nann is taken; try ann1\n"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(signup, **pipes) as service:
        print("ann1", file=service.stdin, flush=True)
        assert service.stdout.readline() == "ann1 is yours\n"
        service.kill()
    assert succeed(*signup, input="ann\n") == "ann is taken; try ann2\n"
    wanted = build / "wanted.txt"
    wanted.write_text("".join(f"user{i}\n" for i in range(2000)))
    assert succeed(*signup, wanted, wanted, wanted, input="").count("is yours") == 2000
    assert "memberbench" not in succeed("ldd", build / "signup")
    assert "CLI11" not in (build / "CMakeCache.txt").read_text()


def test_the_structures_come_from_an_installation(prefix, tmp_path):
    check_signup(configure("signup", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}"))


def test_the_structures_come_from_a_git_url(tmp_path):
    origin = tmp_path / "origin"
    shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(".*", "build", "__pycache__"))
    commit_all(origin)
    check_signup(configure("signup", tmp_path, f"-DMEMBERBENCH_GIT={origin.as_uri()}"))


def test_a_blocklist_is_built_shipped_and_queried(prefix, tmp_path):
    build = configure("blocklist", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    succeed("cmake", "--build", build)
    domains = tmp_path / "source/domains.txt"
    by_example, by_memberset = tmp_path / "example.mbs", tmp_path / "memberset.mbs"
    succeed(build / "build_blocklist", by_example, input=domains.read_text())
    options = ["--fold-case", "--structure", "binary_fuse", "--fpr", "1e-6", "--out", by_memberset]
    succeed(prefix / "bin/memberset", "build", "--keys", domains, *options)
    for shipped in (by_example, by_memberset):
        answers = succeed(build / "check_hosts", shipped, input="a.TRACKER.example.\nexample.com\n")
        assert answers == "a.TRACKER.example. is blocked\nexample.com is allowed\n"
    by_example.write_bytes(by_example.read_bytes()[:-1])
    assert "cut short" in call(build / "check_hosts", by_example, input="").stderr

"""The headers under users' compilers, flags and CPUs."""

import platform
import shutil

import pytest

from conftest import BUILD, ROOT, call

PROGRAMS = ROOT / "tests/structures/programs"
COMPILERS = ["g++", "clang++-16"]
STRICT = ["-std=c++20", f"-I{ROOT}", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="It needs x86-64.")


def succeed(*command, **options):
    done = call(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@on_x86
@pytest.mark.parametrize("compiler", COMPILERS)
def test_files_with_different_flags_agree_without_warnings_on_a_small_stack(compiler, tmp_path):
    source = PROGRAMS / "every_member.cpp"
    halves = [tmp_path / "plain.o", tmp_path / "native.o"]
    succeed(compiler, *STRICT, "-O0", "-c", source, "-o", halves[0])
    native = ["-march=native", "-DSECOND_HALF"]
    succeed(compiler, *STRICT, "-O0", *native, "-c", source, "-o", halves[1])
    # The linker keeps the first copy of each inline function.
    for order in (halves, halves[::-1]):
        succeed(compiler, *order, "-o", tmp_path / "mixed")
        succeed(tmp_path / "mixed")


@on_x86
def test_a_plain_optimised_build_also_runs_on_a_cpu_without_avx2(tmp_path):
    source = PROGRAMS / "every_member.cpp"
    succeed("g++", *STRICT, "-O2", "-c", source, "-o", tmp_path / "first.o")
    succeed("g++", *STRICT, "-DSECOND_HALF", source, tmp_path / "first.o", "-o", tmp_path / "plain")
    succeed(tmp_path / "plain")
    succeed("qemu-x86_64", "-cpu", "core2duo", tmp_path / "plain")


@on_x86
def test_a_file_answers_the_same_on_aarch64(tmp_path):
    # Only this header may come from the machine's own folder.
    shutil.copy("/usr/include/xxhash.h", tmp_path)
    program = tmp_path / "saved_answers"
    source = PROGRAMS / "saved_answers.cpp"
    flags = [*STRICT, "-O1", "-static", "-isystem", tmp_path]
    succeed("aarch64-linux-gnu-g++", *flags, source, "-o", program)
    here, there = [BUILD / "tests/saved_answers"], ["qemu-aarch64", program]
    succeed(*there, "check", ROOT / "tests/structures/frozen")
    for name, writer, reader in [("ours", here, there), ("theirs", there, here)]:
        (tmp_path / name).mkdir()
        succeed(*writer, "write", tmp_path / name)
        succeed(*reader, "check", tmp_path / name)


OURS = '#include "structures/hash.h"'
SHARED = "#include <xxhash.h>"
WHOLE = "#define XXH_STATIC_LINKING_ONLY\n#include <xxhash.h>"
INLINED = "#define XXH_INLINE_ALL\n#include <xxhash.h>"
USE_XXHASH = """
struct Mine { XXH3_state_t* state = XXH3_createState(); };
int main() {
  const Mine mine;
  XXH3_64bits_reset(mine.state);
  XXH3_64bits_update(mine.state, "ann", 3);
  return XXH3_64bits_digest(mine.state) == memberbench::xxh3("ann") ? 0 : 1;
}
"""


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("theirs", [SHARED, WHOLE, INLINED])
def test_a_program_may_use_xxhash_itself(compiler, theirs, tmp_path):
    for first, second in [(OURS, theirs), (theirs, OURS)]:
        leak = "" if theirs == INLINED else "#ifdef XXH_INLINE_ALL\n#error\n#endif"
        (tmp_path / "main.cpp").write_text(f"{first}\n{second}\n{leak}{USE_XXHASH}")
        succeed(compiler, *STRICT, tmp_path / "main.cpp", "-lxxhash", "-o", tmp_path / "main")
        succeed(tmp_path / "main")

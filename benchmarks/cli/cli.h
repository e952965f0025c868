#pragma once

#include "memberbench/contenders/builtin.h"
#include "memberbench/harness/contender.h"

// The CMake target memberbench::harness supplies this header.
#if __has_include("memberbench_commit.h")
#include "memberbench_commit.h"
#else
#define MEMBERBENCH_COMMIT ""
#endif

namespace memberbench {

// The whole of run_bench, with `extra` beside the built-in contenders. Call it first thing in
// main() and return what it returns: workers are this same program, started again.
// Results record `commit`, which is by default that of the project that the program is built in.
int run_cli(int argc, char** argv, const Contenders& extra = {},
            const char* commit = MEMBERBENCH_COMMIT);

}  // namespace memberbench

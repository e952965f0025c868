#pragma once

// The entry point of a program that is run_bench with contenders of its own. Outside projects
// include this header as "memberbench/cli/cli.h".

#include "contender.h"

// The CMake target memberbench::harness supplies this header.
#if __has_include("memberbench_commit.h")
#include "memberbench_commit.h"
#else
#define MEMBERBENCH_COMMIT ""
#endif

#if defined(__AVX512F__) || defined(__ARM_FEATURE_SVE)
#define MEMBERBENCH_VALGRIND_CAN_RUN false
#else
#define MEMBERBENCH_VALGRIND_CAN_RUN true
#endif

namespace memberbench {

// What the suite must know of the program that calls it. The default describes the caller.
struct Program {
  const char* commit;  // Results record it.
  bool valgrind_can_run;
};

// Runs the whole of run_bench, with `extra` beside the built-in contenders. Call it first thing in
// main() and return what it returns, because each worker is this same program, started again.
int run_cli(int argc, char** argv, const Contenders& extra = {},
            Program program = {MEMBERBENCH_COMMIT, MEMBERBENCH_VALGRIND_CAN_RUN});

}  // namespace memberbench

#pragma once

#include "memberbench/contenders/builtin.h"
#include "memberbench/harness/contender.h"

namespace memberbench {

// The whole of run_bench, with `extra` beside the built-in contenders. Call it first thing in
// main() and return what it returns: workers are this same program, started again.
int run_cli(int argc, char** argv, const Contenders& extra = {});

}  // namespace memberbench

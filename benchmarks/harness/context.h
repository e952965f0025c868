#pragma once

#include <string_view>

#include "memberbench/results/model.h"

namespace memberbench {

std::string_view version();

// Sets the commit that results record: that of the program, which may not be run_bench.
void set_program_commit(const char* commit);

// The machine and this build, with nothing that names either's owner.
Context describe_context(bool huge_pages);

}  // namespace memberbench

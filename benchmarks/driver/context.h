#pragma once

#include <string_view>

#include "benchmarks/results/model.h"

namespace memberbench {

std::string_view version();

// Describes the machine and this build, with nothing that names either's owner.
Context describe_context(bool huge_pages, const char* commit);

}  // namespace memberbench

#pragma once

#include <string_view>

#include "memberbench/results/model.h"

namespace memberbench {

std::string_view version();

// The machine and this build, with nothing that names either's owner.
Context describe_context(bool huge_pages);

}  // namespace memberbench

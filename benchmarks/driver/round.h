#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "benchmarks/worker/messages.h"

namespace memberbench {

// Runs passes 0 to count - 1 in that order through Google Benchmark, and returns a sample for each.
// `run_pass` must not throw; where it gives nothing, so does this.
std::vector<std::optional<Sample>> run_round(
    std::size_t count, const std::function<std::optional<Pass>(std::size_t)>& run_pass);

}  // namespace memberbench

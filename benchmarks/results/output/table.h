#pragma once

#include <string>

#include "benchmarks/results/model.h"

namespace memberbench {

// Returns a run as text for a terminal of 100 columns: one table for the default workloads, and one
// more for each further workload and thread count.
std::string result_table(const Run& run);

}  // namespace memberbench

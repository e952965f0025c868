#pragma once

#include "benchmarks/results/analysis/comparison.h"

namespace memberbench {

// What repeats from run to run: which contenders and rows there are, correctness, memory, false
// positives and instructions. Throws InputError if a run is partial or the datasets differ.
Comparison compare_costs(const Run& base, const Run& next);

}  // namespace memberbench

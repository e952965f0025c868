#pragma once

#include <string>
#include <vector>

#include "benchmarks/results/analysis/ranking.h"

namespace memberbench {

// Returns the winner within the limits, its rivals, and why the others are out; or what to relax.
std::string recommendation(const Run& run, const Limits& limits);

// Returns a line for each thing that a reader must know before trusting the run's times.
std::string caveats(const Run& run);

struct RunVerdict {
  std::string basis;  // the workload and mode, in words
  // The fastest exact structure, the smallest, and for each target the fastest filter that meets
  // it.
  std::vector<std::string> lines;
};

// Returns nothing if nothing was timed.
std::optional<RunVerdict> verdict(const Run& run);

}  // namespace memberbench

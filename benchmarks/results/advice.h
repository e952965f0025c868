#pragma once

#include <string>
#include <vector>

#include "memberbench/results/ranking.h"

namespace memberbench {

// The winner within the limits, its rivals, and why the others are out; or what to relax.
std::string recommendation(const Run& run, const Limits& limits);

// Three lines: the fastest exact structure, the smallest, and the fastest filter that meets its
// target. None if nothing was timed.
std::vector<std::string> verdict(const Run& run);

}  // namespace memberbench

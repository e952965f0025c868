#pragma once

#include <cstdint>
#include <vector>

namespace memberbench {

// A figure and its 95% confidence interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;

  bool includes(double x) const { return low <= x && x <= high; }
};

// The interval is a pair of order statistics, so it assumes nothing of the distribution. Fewer
// than six values cannot reach 95%, and get their whole range. There must be at least one.
Estimate median(std::vector<double> values);

// successes / trials, with the exact Clopper-Pearson interval.
Estimate proportion(std::uint64_t successes, std::uint64_t trials);

}  // namespace memberbench

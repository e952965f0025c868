#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace memberbench {

// A figure and its 95% confidence interval. Where the data cannot give one, its ends are infinite.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;

  bool has_interval() const { return std::isfinite(low) && std::isfinite(high); }
};

// The interval is a pair of order statistics, so it assumes nothing of the distribution. Fewer
// than six values cannot reach 95%, and get no interval. There must be at least one.
Estimate median(std::vector<double> values);

// The mean of a sample less its highest and lowest fifth, which a shared machine's hiccups fill
// (Tukey and McLaughlin, 1963).
struct TrimmedMean {
  double value = 0;
  double variance = 0;  // of the value
  double freedom = 0;   // degrees of; 0 if the sample is too small to tell its spread

  // There must be at least one value.
  static TrimmedMean of(std::vector<double> values);

  // Returns the difference from the mean of an independent sample (Yuen, 1974).
  TrimmedMean minus(const TrimmedMean& other) const;
  // Returns an interval that misses the truth with probability `risk`.
  Estimate interval(double risk) const;
};

// Returns successes / trials, with the exact Clopper-Pearson interval.
Estimate proportion(std::uint64_t successes, std::uint64_t trials);

}  // namespace memberbench

#pragma once

// Times are compared as logarithms, by trimmed means. docs/ci.md gives the rules.

#include "benchmarks/results/analysis/comparison.h"

namespace memberbench {

// The smallest change in time that is worth reporting.
inline constexpr double kDefaultThreshold = 0.08;

// Adds the times of two runs from different moments, allowing for the machine's drift between
// them. Times from different machines or settings are listed and not judged.
void compare_times(const Run& base, const Run& next, double threshold, Comparison& comparison);

// The times of two builds, from short runs that alternate. Each pair of runs gives one ratio a
// row, which so includes the luck of a process, and excludes all drift slower than a run.
class PairedTimes {
 public:
  explicit PairedTimes(double threshold) : threshold_(threshold) {}

  // Rows that are decided already take no notice.
  void add(const Run& base, const Run& next);

  std::vector<RowId> undecided() const;
  std::vector<Finding> findings() const;

 private:
  struct Series {
    RowId id;
    std::vector<double> before;
    std::vector<double> after;
    std::vector<double> shifts;
    Verdict verdict = Verdict::inconclusive;
  };

  Estimate shift(const Series& series) const;

  double threshold_;
  std::vector<Series> rows_;
};

}  // namespace memberbench

#pragma once

// What changed between two builds, row by row.

#include <string>
#include <vector>

#include "benchmarks/results/model.h"

namespace memberbench {

enum class Verdict : std::uint8_t { worse, better, inconclusive, same };

struct Finding {
  std::string name;
  std::string before;
  std::string after;
  std::string change;
  Verdict verdict = Verdict::same;
};

struct Comparison {
  std::vector<Finding> findings;
  std::vector<std::string> notes;

  bool any_worse() const;
  std::string text() const;
  std::string markdown() const;
};

// Returns a factor as a change: 1.1 is "+10.0%".
std::string percent_change(double factor);

// Compares what repeats from run to run: which contenders and rows there are, correctness, memory,
// false positives and instructions. Throws InputError if a run is partial or the datasets differ.
Comparison compare_costs(const Run& base, const Run& next);

}  // namespace memberbench

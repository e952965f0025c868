#pragma once

#include <string>
#include <vector>

#include "benchmarks/results/model.h"

namespace memberbench {

// One filter in one state. Its curve says what varies: "load", "target" or "hashes".
struct CurvePoint {
  std::string curve;
  std::string structure;
  double x = 0;
  double bits_per_key = 0;
  Fpr fpr;
};

// What `run_bench fpr` measured.
struct Curves {
  Context context;
  std::uint64_t capacity = 0;
  double target = 0;
  std::uint64_t pooled = 1;  // how many filters, of other keys and seeds, each point is over
  std::vector<CurvePoint> points;
  std::vector<Omission> omitted;
};

std::string curves_table(const Curves& curves);

}  // namespace memberbench

#pragma once

#include <cstdint>
#include <map>

namespace memberbench {

struct Percentiles {
  double p50_ns = 0;
  double p99_ns = 0;
  double p999_ns = 0;
  double max_ns = 0;
};

// Latencies, each rounded down by less than 1%, so that repetitions can be pooled in little space.
struct Histogram {
  std::map<std::uint64_t, std::uint64_t> counts;
  std::uint64_t max_ns = 0;

  void add(std::uint64_t ns);
  void merge(const Histogram& other);
  // Returns them by the nearest-rank method. There must be at least one latency.
  Percentiles percentiles() const;
};

}  // namespace memberbench

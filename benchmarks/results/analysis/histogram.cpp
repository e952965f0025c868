#include "benchmarks/results/analysis/histogram.h"

#include <algorithm>
#include <bit>

namespace memberbench {

void Histogram::add(std::uint64_t ns) {
  const auto dropped_bits = std::bit_width(ns >> 8);
  ++counts[ns >> dropped_bits << dropped_bits];
  max_ns = std::max(max_ns, ns);
}

void Histogram::merge(const Histogram& other) {
  for (const auto& [ns, count] : other.counts) counts[ns] += count;
  max_ns = std::max(max_ns, other.max_ns);
}

Percentiles Histogram::percentiles() const {
  std::uint64_t total = 0;
  for (const auto& entry : counts) total += entry.second;
  const auto at = [&](std::uint64_t per_mille) {
    auto entry = counts.begin();
    for (std::uint64_t seen = entry->second; seen * 1000 < total * per_mille;)
      seen += (++entry)->second;
    return static_cast<double>(entry->first);
  };
  return {at(500), at(990), at(999), static_cast<double>(max_ns)};
}

}  // namespace memberbench

#include "memberbench/results/model.h"

#include <fmt/core.h>

#include <algorithm>

namespace memberbench {

std::string RowId::name() const {
  return fmt::format("{}/{}/{}{}", structure, workload, mode,
                     threads == 1 ? "" : fmt::format("/threads:{}", threads));
}

Estimate Row::time() const {
  std::vector<double> times;
  times.reserve(samples.size());
  for (const Sample& sample : samples) times.push_back(sample.real_time);
  return median(times);
}

std::optional<Percentiles> Row::percentiles() const {
  Histogram pooled;
  for (const Sample& sample : samples) pooled.merge(sample.latencies);
  if (pooled.counts.empty()) return saved_percentiles;
  return pooled.percentiles();
}

std::map<std::string, double> Row::counters() const {
  std::map<std::string, std::vector<double>> values;
  for (const Sample& sample : samples) {
    for (const auto& [name, value] : sample.counters) values[name].push_back(value);
  }
  std::map<std::string, double> medians;
  for (const auto& [name, each] : values) medians[name] = median(each).value;
  return medians;
}

Estimate ratio(const Row& a, const Row& b) {
  std::vector<double> ratios;
  for (std::size_t round = 0; round < std::min(a.samples.size(), b.samples.size()); ++round) {
    const Sample& x = a.samples[round];
    const Sample& y = b.samples[round];
    const double drift =
        x.reference_time && y.reference_time ? *x.reference_time / *y.reference_time : 1;
    ratios.push_back(x.real_time / y.real_time / drift);
  }
  return median(ratios);
}

bool keeps_up(const Row& row, const Row& fastest) {
  // One round has no interval, and so can tell no two rows apart.
  return row.samples.size() < 2 || ratio(row, fastest).low <= 1;
}

const StructureResult* Run::structure(const std::string& name) const {
  const auto found = std::ranges::find(structures, name, &StructureResult::name);
  return found == structures.end() ? nullptr : &*found;
}

const Row* Run::find(const RowId& id) const {
  const auto row = std::ranges::find(rows, id, &Row::id);
  return row == rows.end() ? nullptr : &*row;
}

bool Run::any_failed() const {
  return std::ranges::count(structures, Status::failed, &StructureResult::status) > 0;
}

}  // namespace memberbench

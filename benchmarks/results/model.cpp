#include "benchmarks/results/model.h"

#include <fmt/format.h>

#include <algorithm>

namespace memberbench {

std::string RowId::name() const {
  return fmt::format("{}/{}/{}{}", structure, workload, mode,
                     threads == 1 ? "" : fmt::format("/threads:{}", threads));
}

Estimate Row::median_of(double Sample::*field) const {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) values.push_back(sample.*field);
  return median(values);
}

bool Row::is_busy() const {
  const std::size_t disturbed = std::ranges::count_if(
      samples, [](const Sample& sample) { return sample.cpu_share < kLeastCpuShare; });
  return disturbed > 0 && 3 * disturbed >= samples.size();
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

Standing standing(const Row& row, const Row& lowest) {
  const Estimate slowdown = ratio(row, lowest);
  if (row.is_busy() || lowest.is_busy()) {
    // Other work takes the caches as well as the CPU, so only a wide gap still counts.
    const double share = row.median_of(&Sample::cpu_share).value;
    return slowdown.low * share > 3 ? Standing::slower : Standing::busy;
  }
  if (!slowdown.has_interval()) return Standing::too_few_rounds;
  if (slowdown.low > 1) return Standing::slower;
  constexpr double kSame = 1.1;
  return slowdown.low > 1 / kSame && slowdown.high < kSame ? Standing::tied : Standing::too_noisy;
}

const StructureResult* Run::structure(const std::string& name) const {
  const auto found = std::ranges::find(structures, name, &StructureResult::name);
  return found == structures.end() ? nullptr : &*found;
}

const Row* Run::find(const RowId& id) const {
  const auto row = std::ranges::find(rows, id, &Row::id);
  return row == rows.end() ? nullptr : &*row;
}

bool Run::is_busy() const { return std::ranges::any_of(rows, &Row::is_busy); }

bool Run::any_failed() const {
  return std::ranges::count(structures, Status::failed, &StructureResult::status) > 0;
}

}  // namespace memberbench

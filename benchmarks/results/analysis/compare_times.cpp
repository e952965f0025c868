#include "benchmarks/results/analysis/compare_times.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "benchmarks/results/output/text.h"

namespace memberbench {
namespace {

// This is the risk of one false verdict in a whole comparison. Each row gets an equal share
// (Bonferroni).
constexpr double kRisk = 0.05;

std::vector<double> log_times(const Row& row) {
  std::vector<double> logs;
  logs.reserve(row.samples.size());
  for (const Sample& sample : row.samples) logs.push_back(std::log(sample.real_time));
  return logs;
}

TrimmedMean log_time(const Row& row) { return TrimmedMean::of(log_times(row)); }

// Neighbours only ever add time, so the fastest third of a short run's passes repeats best: its
// ratios scatter half as much as the median's.
double quiet_log_time(const Row& row) {
  std::vector<double> logs = log_times(row);
  std::ranges::sort(logs);
  logs.resize((logs.size() + 2) / 3);
  return std::reduce(logs.begin(), logs.end()) / static_cast<double>(logs.size());
}

// `shift` is the logarithm of the new time over the old, and `drift` the range of it that the
// machine alone could explain.
Verdict judge(const Estimate& shift, const Estimate& drift, double threshold) {
  const double least = std::log1p(threshold);
  if (shift.low > drift.high && shift.value > drift.high + least) return Verdict::worse;
  if (shift.high < drift.low && shift.value < drift.low - least) return Verdict::better;
  return -least < shift.low && shift.high < least ? Verdict::same : Verdict::inconclusive;
}

Finding time_finding(const RowId& id, double before, double after, const Estimate& shift,
                     Verdict verdict) {
  std::string change = percent_change(std::exp(shift.value));
  if (shift.high - shift.low < 3) {
    change += fmt::format(" ({:+.0f} to {:+.0f})", 100 * std::expm1(shift.low),
                          100 * std::expm1(shift.high));
  }
  return {id.name(), duration(before), duration(after), change, verdict};
}

std::optional<std::string> why_not_comparable(const Run& base, const Run& next) {
  const auto machine = [](const Context& context) {
    std::string text = fmt::format("{} {} {}", context.cpu, context.architecture, context.num_cpus);
    for (const Cache& cache : context.caches) text += fmt::format(" {}", cache.size);
    return text;
  };
  if (machine(base.context) != machine(next.context)) return "are from different machines";
  if (base.context.huge_pages != next.context.huge_pages) return "differ in --huge-pages";
  if (base.settings.hit_rate != next.settings.hit_rate) return "differ in --hit-rate";
  if (base.settings.fpr != next.settings.fpr) return "differ in --fpr";
  if (base.settings.rate != next.settings.rate) return "differ in --rate";
  return std::nullopt;
}

// A shift that something other than the structure in question showed between the same two runs.
struct ControlShift {
  std::string structure;
  double shift;
};

// Returns the range of shifts that the machine alone could explain; docs/ci.md works through an
// example. It is wider than the controls scatter, because the machine does not drift alike for all
// rows: a neighbour that fills the shared cache slows only the rows that lived in it.
Estimate drift_around(const std::string& structure, const std::vector<ControlShift>& controls) {
  std::vector<double> shifts;
  for (const ControlShift& each : controls) {
    if (each.structure != structure) shifts.push_back(each.shift);
  }
  if (shifts.empty()) return {0, -INFINITY, INFINITY};
  std::ranges::sort(shifts);
  const std::size_t cut = shifts.size() / 10;  // another structure may have changed too
  const double low = shifts[cut];
  const double high = shifts[shifts.size() - 1 - cut];
  constexpr double kLeastMargin = 0.1;
  const double margin = std::max(high - low, kLeastMargin);
  return {shifts[shifts.size() / 2], std::min(low, 0.0) - margin, std::max(high, 0.0) + margin};
}

}  // namespace

void compare_times(const Run& base, const Run& next, double threshold, Comparison& comparison) {
  struct Pair {
    const Row* before;
    const Row* after;
    TrimmedMean shift;
  };
  std::vector<Pair> pairs;
  std::vector<ControlShift> controls;
  for (const Row& before : base.rows) {
    const Row* after = next.find(before.id);
    if (after == nullptr) continue;
    pairs.push_back({&before, after, log_time(*after).minus(log_time(before))});
    controls.push_back({before.id.structure, pairs.back().shift.value});
  }
  for (std::size_t i = 0; i < std::min(base.floor.size(), next.floor.size()); ++i) {
    for (const auto read : {&Floor::dependent_ns, &Floor::prefetched_ns}) {
      const double shift = std::log((next.floor[i].*read).value / (base.floor[i].*read).value);
      if (std::isfinite(shift)) controls.push_back({"", shift});
    }
  }

  const auto obstacle = why_not_comparable(base, next);
  for (const auto& [before, after, difference] : pairs) {
    const Estimate shift = difference.interval(kRisk / static_cast<double>(pairs.size()));
    const Estimate drift = drift_around(before->id.structure, controls);
    comparison.findings.push_back(time_finding(
        before->id, before->time().value, after->time().value, shift,
        obstacle || before->is_busy() || after->is_busy() ? Verdict::inconclusive
                                                          : judge(shift, drift, threshold)));
  }
  if (base.is_busy() || next.is_busy())
    comparison.notes.emplace_back("Times from a busy machine are not judged.");
  if (obstacle) {
    comparison.notes.push_back(fmt::format("Time is not judged: the runs {}.", *obstacle));
  } else if (!pairs.empty()) {
    const Estimate drift = drift_around("(all)", controls);
    comparison.notes.push_back(fmt::format(
        "Drift could explain {} to {} in a time; 'run_bench pair' sees smaller changes.",
        percent_change(std::exp(drift.low)), percent_change(std::exp(drift.high))));
  }
  if (pairs.size() < base.rows.size()) {
    comparison.notes.push_back(
        fmt::format("{} rows of the base were not timed again.", base.rows.size() - pairs.size()));
  }
}

void PairedTimes::add(const Run& base, const Run& next) {
  for (const Row& before : base.rows) {
    const Row* after = next.find(before.id);
    if (after == nullptr) continue;
    auto series = std::ranges::find(rows_, before.id, &Series::id);
    if (series == rows_.end()) series = rows_.insert(series, {.id = before.id});
    if (series->verdict != Verdict::inconclusive) continue;
    const double was = quiet_log_time(before);
    const double is = quiet_log_time(*after);
    series->before.push_back(std::exp(was));
    series->after.push_back(std::exp(is));
    series->shifts.push_back(is - was);
  }
  constexpr std::size_t kLeastPairs = 6;
  for (Series& series : rows_) {
    if (series.shifts.size() >= kLeastPairs) series.verdict = judge(shift(series), {}, threshold_);
  }
}

Estimate PairedTimes::shift(const Series& series) const {
  // Looking after every pair gives chance about this many tries (after Pocock, 1977).
  constexpr double kLooks = 6;
  return TrimmedMean::of(series.shifts)
      .interval(kRisk / kLooks / static_cast<double>(rows_.size()));
}

std::vector<RowId> PairedTimes::undecided() const {
  std::vector<RowId> ids;
  for (const Series& series : rows_) {
    if (series.verdict == Verdict::inconclusive) ids.push_back(series.id);
  }
  return ids;
}

std::vector<Finding> PairedTimes::findings() const {
  std::vector<Finding> findings;
  findings.reserve(rows_.size());
  for (const Series& series : rows_) {
    findings.push_back(time_finding(series.id, median(series.before).value,
                                    median(series.after).value, shift(series), series.verdict));
  }
  return findings;
}

}  // namespace memberbench

#include "benchmarks/results/analysis/ranking.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "benchmarks/results/output/text.h"
#include "datasets/input_error.h"

namespace memberbench {
namespace {

// To the three digits that are printed, so that a limit copied from the advice is met.
double rounded_up(double value) {
  const double step = std::pow(10.0, std::floor(std::log10(value)) - 2);
  return std::ceil(value / step - 1e-9) * step;
}

std::string as_typed(std::string quantity) {
  std::erase(quantity, ' ');
  return quantity;
}

// The rows that stand for the user's traffic: one workload, or a blend of the two whose hit rates
// lie on either side of theirs.
class Basis {
 public:
  Basis(const Run& run, const Limits& limits) : run_(run) {
    if (run.rows.empty()) throw InputError("no contender was timed in this run");
    for (const Row& row : run.rows) threads_ = std::min(threads_, row.id.threads);
    if (limits.hit_rate) {
      blend_for(*limits.hit_rate);
    } else if (is_for_writers(limits)) {
      low_ = high_ = words_ = "signup";
      for (const Row& row : run.rows) {
        if (row.id.workload == low_) threads_ = std::max(threads_, row.id.threads);
      }
    } else {
      low_ = high_ = !limits.workload.empty() ? limits.workload
                     : has("mixed")           ? "mixed"
                                              : run.rows.front().id.workload;
      if (!has(low_)) refuse("--workloads " + low_);
      words_ = low_ == "mixed" ? present(run.settings.hit_rate) : low_;
    }
    mode_ = limits.mode;
    for (const char* mode : {"loop", "serial", "batch"}) {
      if (mode_.empty() && has(low_, mode)) mode_ = mode;
    }
    if (!has(low_, mode_)) refuse("--modes " + mode_);
    if (limits.max_p99_ns && !has(low_, "serial")) refuse("--modes serial");
  }

  std::string words() const {
    return fmt::format("{}, {} mode{}", words_, mode_,
                       threads_ == 1 ? "" : fmt::format(", {} threads", threads_));
  }

  // Whoever wants batches of a structure that has no batch call writes a loop.
  std::optional<Row> row(const std::string& structure) const {
    const auto found = row(structure, mode_);
    return found || mode_ != "batch" ? found : row(structure, "loop");
  }

  std::optional<double> p99_ns(const std::string& structure) const {
    const auto serial = row(structure, "serial");
    const auto tail = serial ? serial->saved_percentiles : std::nullopt;
    return tail ? std::optional(tail->p99_ns) : std::nullopt;
  }

 private:
  static std::string present(double hit_rate) {
    return fmt::format("{:g}% present", 100 * hit_rate);
  }

  [[noreturn]] static void refuse(const std::string& option) {
    throw InputError(fmt::format("this run did not measure that; run it again with {}", option));
  }

  bool has(const std::string& workload, const std::string& mode = "") const {
    return std::ranges::any_of(run_.rows, [&](const Row& row) {
      return row.id.workload == workload && (mode.empty() || row.id.mode == mode);
    });
  }

  // Whoever needs writers is best served by signup, on the most threads that it was timed on.
  bool is_for_writers(const Limits& limits) const {
    return std::ranges::count(limits.needs, "writers") > 0 && has("signup") &&
           (limits.workload.empty() || limits.workload == "signup");
  }

  void blend_for(double hit_rate) {
    std::map<double, std::string> measured;
    if (has("mixed")) measured[run_.settings.hit_rate] = "mixed";
    if (has("miss")) measured[0] = "miss";
    if (has("hit")) measured[1] = "hit";
    const auto above = measured.lower_bound(hit_rate);
    if (above == measured.end() || (above->first != hit_rate && above == measured.begin()))
      refuse(fmt::format("--workloads mixed --hit-rate {}", hit_rate));
    low_ = high_ = above->second;
    words_ = present(hit_rate);
    if (above->first == hit_rate) return;
    const auto below = std::prev(above);
    low_ = below->second;
    share_of_high_ = (hit_rate - below->first) / (above->first - below->first);
    words_ += fmt::format(" (between {} and {})", low_, high_);
  }

  std::optional<Row> row(const std::string& structure, const std::string& mode) const {
    const Row* low = run_.find({structure, low_, mode, threads_});
    const Row* high = run_.find({structure, high_, mode, threads_});
    if (low == nullptr || high == nullptr) return std::nullopt;
    Row blend{.id = low->id};
    for (std::size_t i = 0; i < std::min(low->samples.size(), high->samples.size()); ++i) {
      blend.samples.push_back(
          {.real_time =
               std::lerp(low->samples[i].real_time, high->samples[i].real_time, share_of_high_),
           .cpu_share = std::min(low->samples[i].cpu_share, high->samples[i].cpu_share),
           .reference_time = low->samples[i].reference_time});
    }
    // Percentiles do not blend, but the worse of the two bounds the blend's.
    blend.saved_percentiles = std::max(low->percentiles(), high->percentiles(), [](auto a, auto b) {
      return a && b && a->p99_ns < b->p99_ns;
    });
    return blend;
  }

  const Run& run_;
  std::string low_;
  std::string high_;
  double share_of_high_ = 0;
  std::string mode_;
  int threads_ = INT_MAX;
  std::string words_;
};

// Returns the lowest limit that a filter can be said to meet: the top of its measured interval, or
// the target that it was sized for if the measurement bears that out.
double shown_fpr(const Fpr& fpr) {
  const double high = fpr.measured().high;
  return fpr.misses_target() ? high : std::min(high, fpr.target);
}

void check_needs(const StructureResult& result, const Limits& limits,
                 std::vector<Shortfall>& found) {
  for (const std::string& need : limits.needs) {
    if (need == "exact" ? result.exact : std::ranges::count(result.capabilities, need) > 0)
      continue;
    found.push_back({need, need == "exact" ? "not exact" : "no " + need,
                     fmt::format("drop {} from --needs", need)});
  }
}

void check_answers(const StructureResult& result, const Limits& limits,
                   std::vector<Shortfall>& found) {
  if (result.exact) return;
  const double fpr = shown_fpr(result.check->fpr);
  if (limits.max_fpr && fpr <= *limits.max_fpr) return;
  const std::string remedy = fmt::format("--max-fpr {:.3g}", rounded_up(fpr));
  if (!limits.max_fpr) {
    found.push_back({"fpr",
                     fmt::format("calls {} of absent keys present",
                                 percentage(result.check->fpr.measured().value)),
                     "allow false positives with " + remedy});
  } else {
    found.push_back({"fpr", fmt::format("false positives up to {}", percentage(fpr)),
                     "raise to " + remedy, fpr / *limits.max_fpr});
  }
}

Candidate assess(const StructureResult& result, const Basis& basis, const Limits& limits) {
  Candidate candidate{.result = &result, .p99_ns = basis.p99_ns(result.name)};
  std::vector<Shortfall>& found = candidate.shortfalls;
  if (!result.is_ok()) {
    found.push_back({.reason = fmt::format("{}: {}", name(result.status), result.reason)});
    return candidate;
  }
  const std::optional<Row> row = basis.row(result.name);
  if (!row || !result.build || !result.check || (limits.max_p99_ns && !candidate.p99_ns)) {
    // A missing capability says more, since it is often why there is no row.
    check_needs(result, limits, found);
    if (found.empty()) found.push_back({.reason = "not timed in this workload and mode"});
    for (Shortfall& each : found) each.remedy.clear();
    return candidate;
  }
  candidate.row = *row;
  check_needs(result, limits, found);
  check_answers(result, limits, found);
  if (limits.max_memory && !candidate.memory()) {
    found.push_back({"unknown memory", "its memory could not be measured", "drop --max-memory"});
  } else if (const auto bytes = static_cast<double>(candidate.memory().value_or(0));
             limits.max_memory && bytes > *limits.max_memory) {
    found.push_back({"memory", "takes " + byte_size(bytes),
                     "raise to --max-memory " + as_typed(byte_size(rounded_up(bytes))),
                     bytes / *limits.max_memory});
  }
  if (const auto p99 = candidate.p99_ns; limits.max_p99_ns && *p99 > *limits.max_p99_ns) {
    found.push_back({"p99", "p99 of " + duration(*p99),
                     "raise to --max-p99 " + as_typed(duration(rounded_up(*p99))),
                     *p99 / *limits.max_p99_ns});
  }
  return candidate;
}

}  // namespace

Ranking rank(const Run& run, const Limits& limits) {
  const Basis basis(run, limits);
  Ranking ranking{.basis = basis.words()};
  for (const StructureResult& result : run.structures) {
    if (limits.filters_sized_for && result.fpr_target() != limits.filters_sized_for) continue;
    Candidate candidate = assess(result, basis, limits);
    (candidate.shortfalls.empty() ? ranking.fit : ranking.out).push_back(std::move(candidate));
  }
  std::ranges::stable_sort(ranking.fit, {},
                           [](const Candidate& each) { return each.row.time().value; });
  for (std::size_t i = 1; i < ranking.fit.size(); ++i)
    ranking.fit[i].standing = standing(ranking.fit[i].row, ranking.fit[0].row);
  return ranking;
}

}  // namespace memberbench

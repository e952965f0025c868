#include "benchmarks/results/analysis/advice.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "benchmarks/results/output/text.h"

namespace memberbench {
namespace {

using Candidates = std::vector<Candidate>;

std::string fpr_of(const Candidate& candidate) {
  return percentage(candidate.result->check->fpr.measured().value);
}

std::string memory_of(const Candidate& candidate) {
  return candidate.memory() ? byte_size(static_cast<double>(*candidate.memory())) : "unknown";
}

std::string summary(const Candidate& candidate) {
  return fmt::format("{}, {}, {}{}{}", candidate.result->name, duration(candidate.row.time().value),
                     memory_of(candidate), candidate.memory() ? "" : " memory",
                     candidate.result->exact ? "" : ", FPR " + fpr_of(candidate));
}

// The rivals of the first candidate that were not shown to be slower.
struct CloseRivals {
  explicit CloseRivals(const Candidates& fit) {
    for (const Candidate& each : fit) {
      if (each.standing == Standing::slower) continue;
      names.push_back(each.result->name);
      least_clear = std::max(least_clear, each.standing);
    }
  }

  bool leave_a_winner() const { return least_clear <= Standing::tied; }

  const char* why_no_winner() const {
    if (least_clear == Standing::busy) return "busy machine";
    return least_clear == Standing::too_noisy ? "too noisy to tell" : "too few rounds";
  }

  Cells names;
  Standing least_clear = Standing::slower;
};

// Returns null if no candidate's memory is known.
const Candidate* smallest(const Candidates& fit) {
  const auto least = std::ranges::min_element(
      fit, {}, [](const Candidate& each) { return each.memory().value_or(UINT64_MAX); });
  return least != fit.end() && least->memory() ? &*least : nullptr;
}

// The ratios are those of the figures that are printed beside them.
std::string trade_off(const Candidate& other, const Candidate& first) {
  std::string text = fmt::format("{}: {}x the time", other.result->name,
                                 figure(other.row.time().value / first.row.time().value));
  if (!other.memory() || first.memory().value_or(0) == 0) return text;
  return fmt::format(
      "{} for {}x the memory", text,
      figure(static_cast<double>(*other.memory()) / static_cast<double>(*first.memory())));
}

std::string best_candidates(const Ranking& ranking) {
  const Candidates& fit = ranking.fit;
  const CloseRivals rivals(fit);
  std::string text;
  if (rivals.leave_a_winner()) {
    text = fmt::format("Winner:    {}\n", summary(fit[0]));
    if (!rivals.names.empty())
      text += fmt::format("Tied with: {}\n", fmt::join(rivals.names, ", "));
  } else {
    text =
        fmt::format("No winner: {}. It is one of {}, {}.\nLowest:    {}\n", rivals.why_no_winner(),
                    fit[0].result->name, fmt::join(rivals.names, ", "), summary(fit[0]));
  }
  if (fit.size() > 1) text += fmt::format("Runner-up: {}\n", trade_off(fit[1], fit[0]));
  if (const Candidate* least = smallest(fit); least != nullptr && least - fit.data() > 1)
    text += fmt::format("Smallest:  {}\n", trade_off(*least, fit[0]));

  std::vector<Cells> lines{{"Within the limits", "time", "p99", "memory", "FPR", "mode"}};
  for (const Candidate& each : fit) {
    lines.push_back({"  " + each.result->name, duration(each.row.time().value),
                     each.p99_ns ? duration(*each.p99_ns) : "-", memory_of(each),
                     each.result->exact ? "exact" : fpr_of(each), each.row.id.mode});
  }
  return text + '\n' + aligned(lines);
}

// Returns the least changes to the limits that would let a contender in. There is one for each set
// of limits that keeps some contender out, unless a part of that set would be enough.
std::string relaxations(const Candidates& out) {
  const auto limits_of = [](const Candidate& candidate) {
    Cells limits;
    for (const Shortfall& each : candidate.shortfalls) limits.push_back(each.limit);
    std::ranges::sort(limits);
    return limits;
  };
  const auto excess = [](const Candidate& candidate) {
    double product = 1;
    for (const Shortfall& each : candidate.shortfalls) product *= each.excess.value_or(1);
    return product;
  };
  std::map<Cells, const Candidate*> nearest;
  for (const Candidate& each : out) {
    if (each.shortfalls[0].remedy.empty()) continue;
    const Candidate*& best = nearest[limits_of(each)];
    if (best == nullptr || excess(each) < excess(*best)) best = &each;
  }

  std::string text;
  for (const auto& entry : nearest) {
    const auto asks_less = [&](const auto& other) {
      return other.first != entry.first && std::ranges::includes(entry.first, other.first);
    };
    if (std::ranges::any_of(nearest, asks_less)) continue;
    Cells remedies;
    for (const Shortfall& each : entry.second->shortfalls) {
      remedies.push_back(each.remedy +
                         (each.excess ? fmt::format(" ({}x)", figure(*each.excess)) : ""));
    }
    text += fmt::format("  for {}, {}\n", entry.second->result->name, fmt::join(remedies, " and "));
  }
  return text.empty() ? "Nothing fits.\n" : "Nothing fits. Any one of these would do:\n" + text;
}

std::string exclusions(const Candidates& out) {
  std::size_t width = 0;
  for (const Candidate& each : out) width = std::max(width, each.result->name.size());
  std::string text = out.empty() ? "" : "\nOut\n";
  for (const Candidate& each : out) {
    Cells reasons;
    for (const Shortfall& shortfall : each.shortfalls) reasons.push_back(shortfall.reason);
    text += fmt::format("  {:<{}}  {}\n", each.result->name, width, fmt::join(reasons, "; "));
  }
  return text;
}

std::string fastest(const Candidates& fit, const char* otherwise) {
  if (fit.empty()) return otherwise;
  const CloseRivals rivals(fit);
  if (rivals.names.empty()) return summary(fit[0]);
  const std::string others =
      rivals.names.size() == 1 ? rivals.names[0] : fmt::format("{} others", rivals.names.size());
  if (rivals.leave_a_winner()) return fmt::format("{}; tied with {}", summary(fit[0]), others);
  return fmt::format("no winner ({}): {} at {}, or {}", rivals.why_no_winner(), fit[0].result->name,
                     duration(fit[0].row.time().value), others);
}

}  // namespace

std::string caveats(const Run& run) {
  std::string text = run.partial ? "PARTIAL RUN: it was interrupted.\n" : "";
  if (run.is_busy()) {
    text += fmt::format(
        "BUSY: other work kept the machine busy, so {} of {} times are too high. Run it again.\n",
        std::ranges::count_if(run.rows, &Row::is_busy), run.rows.size());
  }
  return text;
}

std::string recommendation(const Run& run, const Limits& limits) {
  const Ranking ranking = rank(run, limits);
  return fmt::format("{}{} keys: {}. Ranked by time: {}.\n\n{}{}", caveats(run),
                     grouped(run.dataset.keys), run.dataset.source, ranking.basis,
                     ranking.fit.empty() ? relaxations(ranking.out) : best_candidates(ranking),
                     exclusions(ranking.out));
}

std::optional<RunVerdict> verdict(const Run& run) {
  if (run.rows.empty()) return std::nullopt;
  const Ranking exact = rank(run, {});
  const Candidate* least = smallest(exact.fit);
  RunVerdict winners{
      exact.basis,
      {"Fastest exact:  " + fastest(exact.fit, "none was timed"),
       "Smallest exact: " + (least == nullptr ? "none was measured" : summary(*least))}};
  std::set<double, std::greater<>> targets;
  for (const StructureResult& each : run.structures) {
    if (each.fpr_target() > 0) targets.insert(each.fpr_target());
  }
  if (targets.empty()) targets.insert(run.settings.fpr);
  for (const double target : targets) {
    const Ranking filters = rank(run, {.max_fpr = target, .filters_sized_for = target});
    winners.lines.push_back(fmt::format(
        "{:<15} {}",
        targets.size() == 1 ? "Best filter:" : fmt::format("Best at {:g}%:", 100 * target),
        fastest(filters.fit, "none was timed that meets the target")));
  }
  return winners;
}

}  // namespace memberbench

#include "memberbench/results/advice.h"

#include <fmt/format.h>

#include <algorithm>

#include "memberbench/results/text.h"

namespace memberbench {
namespace {

using Candidates = std::vector<Candidate>;

std::string fpr_of(const Candidate& candidate) {
  return percentage(candidate.result->check->fpr.measured().value);
}

std::string summary(const Candidate& candidate) {
  return fmt::format("{}, {}, {}{}", candidate.result->name, duration(candidate.row.time().value),
                     byte_size(candidate.memory()),
                     candidate.result->exact ? "" : ", FPR " + fpr_of(candidate));
}

Cells tied_names(const Candidates& fit) {
  Cells names;
  for (const Candidate& each : fit) {
    if (each.ties) names.push_back(each.result->name);
  }
  return names;
}

const Candidate& smallest(const Candidates& fit) {
  return *std::ranges::min_element(fit, {}, &Candidate::memory);
}

std::string trade_off(const Candidate& other, const Candidate& winner) {
  return fmt::format("{}: {}x the time for {}x the memory", other.result->name,
                     figure(ratio(other.row, winner.row).value),
                     figure(other.memory() / std::max(winner.memory(), 1.0)));
}

std::string podium(const Ranking& ranking) {
  const Candidates& fit = ranking.fit;
  std::string text = fmt::format("Winner:    {}\n", summary(fit[0]));
  if (const Cells tied = tied_names(fit); !tied.empty())
    text += fmt::format("Tied with: {}\n", fmt::join(tied, ", "));
  if (fit.size() > 1) text += fmt::format("Runner-up: {}\n", trade_off(fit[1], fit[0]));
  if (&smallest(fit) - fit.data() > 1)
    text += fmt::format("Smallest:  {}\n", trade_off(smallest(fit), fit[0]));

  std::vector<Cells> lines{{"Within the limits", "time", "p99", "memory", "FPR", "mode"}};
  for (const Candidate& each : fit) {
    lines.push_back({"  " + each.result->name, duration(each.row.time().value),
                     each.p99_ns ? duration(*each.p99_ns) : "-", byte_size(each.memory()),
                     each.result->exact ? "exact" : fpr_of(each), each.row.id.mode});
  }
  return text + '\n' + aligned(lines);
}

// For each set of limits that keeps somebody out, and has no smaller such set within it, the
// least that would let somebody in.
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
  const Cells tied = tied_names(fit);
  if (tied.empty()) return summary(fit[0]);
  return fmt::format("{}; tied with {}", summary(fit[0]),
                     tied.size() == 1 ? tied[0] : fmt::format("{} others", tied.size()));
}

}  // namespace

std::string recommendation(const Run& run, const Limits& limits) {
  const Ranking ranking = rank(run, limits);
  return fmt::format(
      "{}{} keys: {}. Ranked by time: {}.\n\n{}{}", run.partial ? "PARTIAL RUN. " : "",
      grouped(run.dataset.keys), run.dataset.source, ranking.basis,
      ranking.fit.empty() ? relaxations(ranking.out) : podium(ranking), exclusions(ranking.out));
}

std::vector<std::string> verdict(const Run& run) {
  if (run.rows.empty()) return {};
  const Ranking exact = rank(run, {});
  Run filters_only = run;
  std::erase_if(filters_only.structures, [](const StructureResult& each) { return each.exact; });
  const Ranking filters = rank(filters_only, {.max_fpr = run.settings.fpr});
  constexpr const char* kNone = "none was timed";
  return {"Fastest exact:  " + fastest(exact.fit, kNone),
          "Smallest exact: " + (exact.fit.empty() ? kNone : summary(smallest(exact.fit))),
          "Best filter:    " + fastest(filters.fit, "none was timed that meets the target")};
}

}  // namespace memberbench

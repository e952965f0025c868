#include "memberbench/harness/race.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "memberbench/harness/round.h"

namespace memberbench {
namespace {

// All workloads that only read share the phase of `mixed`.
constexpr std::array kPhases{Workload::mixed, Workload::erase, Workload::churn, Workload::insert};

Workload phase_of(const Entrant::Event& event) {
  return mutates(event.task.workload) ? event.task.workload : Workload::mixed;
}

bool takes_part(const Entrant& entrant, Workload phase) {
  return std::ranges::count(entrant.events, phase, phase_of) > 0;
}

double expected_check_seconds(const Entrant& entrant) {
  return entrant.events.empty() || entrant.result.family == "floor"
             ? 0
             : 0.2 + std::min(entrant.expected_build_seconds(), 2.0);
}

}  // namespace

Race::Race(std::vector<Entrant*> entrants, const Entrant* reference, const Settings& settings)
    : entrants_(std::move(entrants)),
      reference_(reference),
      repetitions_(settings.repetitions),
      random_(settings.seed) {}

double Race::expected_seconds() const {
  double seconds = 0;
  for (const Entrant* entrant : entrants_)
    seconds += entrant->expected_build_seconds() + expected_check_seconds(*entrant);
  Random any_order(0);
  for (const Workload phase : kPhases) {
    for (const Turn& turn : turns(phase, any_order)) {
      seconds += repetitions_ * turn.entrant->expected_seconds(turn.event->task, turn.cold);
    }
  }
  return seconds;
}

void Race::run(Progress& progress) {
  seconds_for_repeats_ = 2 + expected_seconds() / 2;
  for (Entrant* entrant : entrants_) {
    progress.show("building " + entrant->result.name);
    entrant->build();
    progress.finish(entrant->expected_build_seconds());
    if (entrant->result.family != "floor") entrant->check();
    progress.finish(expected_check_seconds(*entrant));
  }
  for (const Workload phase : kPhases) {
    for (Entrant* entrant : entrants_) {
      if (phase == Workload::insert && takes_part(*entrant, phase)) entrant->release();
    }
    run_rounds(phase, progress);
    for (Entrant* entrant : entrants_) {
      if (phase == Workload::churn && takes_part(*entrant, phase)) entrant->check_after_churn();
    }
  }
  for (Entrant* entrant : entrants_) entrant->retire();
}

// The rows of one structure and workload stay together, in random order, so that they share one
// refill of the caches. These groups are shuffled among all others.
std::vector<Race::Turn> Race::turns(Workload phase, Random& random) const {
  std::vector<std::vector<Turn>> groups;
  for (Entrant* entrant : entrants_) {
    std::map<Workload, std::vector<Turn>> by_workload;
    for (Entrant::Event& event : entrant->events) {
      if (phase_of(event) == phase)
        by_workload[event.task.workload].push_back({entrant, &event, false});
    }
    for (auto& entry : by_workload) groups.push_back(std::move(entry.second));
  }
  random.shuffle(groups);
  std::vector<Turn> order;
  for (std::vector<Turn>& group : groups) {
    random.shuffle(group);
    group.front().cold = true;
    order.insert(order.end(), group.begin(), group.end());
  }
  return order;
}

void Race::run_rounds(Workload phase, Progress& progress) {
  for (int round = 0; round < repetitions_; ++round) {
    const std::vector<Turn> order = turns(phase, random_);
    if (order.empty()) return;
    progress.show(fmt::format("timing {}, round {} of {}", mutates(phase) ? name(phase) : "lookups",
                              round + 1, repetitions_));
    std::exception_ptr stopped;
    auto samples = run_round(order.size(), [&](std::size_t i) -> std::optional<Pass> {
      if (stopped) return std::nullopt;
      try {
        const auto& [entrant, event, cold] = order[i];
        auto pass = undisturbed_pass(order[i], round);
        progress.finish(entrant->expected_seconds(event->task, cold));
        return pass;
      } catch (...) {
        stopped = std::current_exception();
        return std::nullopt;
      }
    });
    record(order, std::move(samples));
    if (stopped) std::rethrow_exception(stopped);
  }
}

// All rows of a round use one CPU, and rounds take the CPUs in turn, so that neither a migration
// nor one CPU's noisy neighbour favours a row. A pass that lost its CPU is repeated on the next.
std::optional<Pass> Race::undisturbed_pass(const Turn& turn, int round) {
  constexpr int kMostRepeats = 3;
  std::optional<Pass> best = turn.entrant->pass(turn.event->task, round, turn.cold);
  for (int repeat = 1; best && best->cpu_share < kLeastCpuShare && repeat <= kMostRepeats &&
                       seconds_for_repeats_ > 0;
       ++repeat) {
    const auto start = Clock::now();
    std::optional<Pass> pass = turn.entrant->pass(turn.event->task, round + repeat, true);
    seconds_for_repeats_ -= seconds_since(start);
    if (!pass || pass->cpu_share > best->cpu_share) best = std::move(pass);
  }
  return best;
}

void Race::record(const std::vector<Turn>& order,
                  std::vector<std::optional<Sample>> samples) const {
  std::optional<double> reference_time;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (const auto& sample = samples[i]; sample && order[i].entrant == reference_)
      reference_time = sample->real_time;
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (auto& sample = samples[i]) {
      sample->reference_time = reference_time;
      order[i].event->row.samples.push_back(std::move(*sample));
    }
  }
}

}  // namespace memberbench

#include "benchmarks/driver/wave_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "benchmarks/driver/round.h"

namespace memberbench {
namespace {

// All workloads that only read share the phase of `mixed`.
constexpr std::array kPhases{Workload::mixed, Workload::erase, Workload::churn, Workload::insert,
                             Workload::signup};

Workload phase_of(const ContenderRun::TimedRow& timed) {
  return mutates(timed.task.workload) ? timed.task.workload : Workload::mixed;
}

bool takes_part(const ContenderRun& contender, Workload phase) {
  return std::ranges::count(contender.rows, phase, phase_of) > 0;
}

double expected_check_seconds(const ContenderRun& contender) {
  return contender.rows.empty() || contender.is_probe()
             ? 0
             : 0.2 + std::min(contender.cost().build_seconds, 2.0);
}

}  // namespace

WaveRunner::WaveRunner(std::vector<ContenderRun*> contenders, const ContenderRun* reference,
                       const Settings& settings)
    : contenders_(std::move(contenders)),
      reference_(reference),
      repetitions_(settings.repetitions),
      random_(settings.seed) {}

double WaveRunner::expected_seconds() const {
  double seconds = 0;
  for (const ContenderRun* contender : contenders_)
    seconds += contender->cost().build_seconds + expected_check_seconds(*contender);
  Random any_order(0);
  for (const Workload phase : kPhases) {
    for (const ScheduledPass& scheduled : schedule(phase, any_order)) {
      seconds += repetitions_ *
                 scheduled.contender->expected_seconds(scheduled.timed->task, scheduled.cold);
    }
  }
  return seconds;
}

void WaveRunner::run(Progress& progress) {
  seconds_for_repeats_ = 2 + expected_seconds() / 2;
  for (ContenderRun* contender : contenders_) {
    progress.show("building " + contender->result.name);
    contender->build();
    progress.finish(contender->cost().build_seconds);
    if (!contender->is_probe()) contender->check();
    progress.finish(expected_check_seconds(*contender));
  }
  for (const Workload phase : kPhases) {
    const bool builds_its_own = phase == Workload::insert || phase == Workload::signup;
    for (ContenderRun* contender : contenders_) {
      if (builds_its_own && takes_part(*contender, phase)) contender->release();
    }
    run_rounds(phase, progress);
    if (phase == Workload::mixed) save_and_open(progress);
    for (ContenderRun* contender : contenders_) {
      if (!takes_part(*contender, phase)) continue;
      if (phase == Workload::churn) contender->check_after_churn();
      if (phase == Workload::signup) contender->check_after_signup();
    }
  }
  for (ContenderRun* contender : contenders_) contender->stop_worker();
}

// The rows of one structure and workload stay together, in random order, so that they share one
// refill of the caches. These groups are shuffled among all others.
std::vector<WaveRunner::ScheduledPass> WaveRunner::schedule(Workload phase, Random& random) const {
  std::vector<std::vector<ScheduledPass>> groups;
  for (ContenderRun* contender : contenders_) {
    std::map<Workload, std::vector<ScheduledPass>> by_workload;
    for (ContenderRun::TimedRow& timed : contender->rows) {
      if (phase_of(timed) == phase)
        by_workload[timed.task.workload].push_back({contender, &timed, false});
    }
    for (auto& entry : by_workload) groups.push_back(std::move(entry.second));
  }
  random.shuffle(groups);
  std::vector<ScheduledPass> order;
  for (std::vector<ScheduledPass>& group : groups) {
    random.shuffle(group);
    group.front().cold = true;
    order.insert(order.end(), group.begin(), group.end());
  }
  return order;
}

void WaveRunner::run_rounds(Workload phase, Progress& progress) {
  for (int round = 0; round < repetitions_; ++round) {
    const std::vector<ScheduledPass> order = schedule(phase, random_);
    if (order.empty()) return;
    progress.show(fmt::format("timing {}, round {} of {}", mutates(phase) ? name(phase) : "lookups",
                              round + 1, repetitions_));
    std::exception_ptr stopped;
    auto samples = run_round(order.size(), [&](std::size_t i) -> std::optional<Pass> {
      if (stopped) return std::nullopt;
      try {
        const auto& [contender, timed, cold] = order[i];
        auto pass = undisturbed_pass(order[i], round);
        progress.finish(contender->expected_seconds(timed->task, cold));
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

void WaveRunner::save_and_open(Progress& progress) {
  std::uint64_t resident = 0;
  for (const ContenderRun* contender : contenders_) {
    if (contender->is_active()) resident += contender->cost().resident;
  }
  for (ContenderRun* contender : contenders_) {
    if (!contender->is_active() || !contender->can_save()) continue;
    progress.show("saving and opening " + contender->result.name);
    contender->save_and_open(resident);
  }
}

// All rows of a round use one CPU, and rounds take the CPUs in turn, so that neither a migration
// nor one CPU's noisy neighbour favours a row. A pass that lost its CPU is repeated on the next.
std::optional<Pass> WaveRunner::undisturbed_pass(const ScheduledPass& scheduled, int round) {
  constexpr int kMostRepeats = 3;
  std::optional<Pass> best =
      scheduled.contender->pass(scheduled.timed->task, round, scheduled.cold);
  for (int repeat = 1; best && best->cpu_share < kLeastCpuShare && repeat <= kMostRepeats &&
                       seconds_for_repeats_ > 0;
       ++repeat) {
    const auto start = Clock::now();
    std::optional<Pass> pass =
        scheduled.contender->pass(scheduled.timed->task, round + repeat, true);
    seconds_for_repeats_ -= seconds_since(start);
    if (!pass || pass->cpu_share > best->cpu_share) best = std::move(pass);
  }
  return best;
}

void WaveRunner::record(const std::vector<ScheduledPass>& order,
                        std::vector<std::optional<Sample>> samples) const {
  std::optional<double> reference_time;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (const auto& sample = samples[i]; sample && order[i].contender == reference_)
      reference_time = sample->real_time;
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (auto& sample = samples[i]) {
      sample->reference_time = reference_time;
      order[i].timed->row.samples.push_back(std::move(*sample));
    }
  }
}

}  // namespace memberbench

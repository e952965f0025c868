#include "memberbench/harness/entrant.h"

#include <fmt/core.h>

#include <algorithm>

#include "memberbench/harness/callgrind.h"
#include "memberbench/results/text.h"

namespace memberbench {

Entrant::Entrant(const Contender& contender, const std::vector<Task>& tasks, const Course& course)
    : result{.name = contender.name,
             .family = contender.family,
             .exact = contender.exact,
             .capabilities = contender.capabilities.names()},
      course_(course),
      is_store_(contender.is_store) {
  if (!contender.available()) {
    drop({Status::skipped, contender.missing});
    return;
  }
  for (const Task& task : tasks) {
    if (const auto reason = obstacle(contender, task)) {
      result.omitted.push_back({task.row(contender).name(), std::string(*reason)});
    } else {
      events.push_back({task, {.id = task.row(contender)}});
    }
  }
}

template <class Step>
void Entrant::attempt(Step step) {
  if (!is_in()) return;
  try {
    step();
  } catch (const Dropout& dropout) {
    drop(dropout);
  }
}

void Entrant::drop(const Dropout& dropout) {
  result.status = dropout.status;
  result.reason = dropout.reason;
  retire();
}

BuildRequest Entrant::build_request(std::size_t stride) const {
  return {result.name, course_.data, stride, course_.settings.fpr, course_.settings.seed};
}

void Entrant::estimate() {
  if (is_store_) {  // A sample would tell little: servers size their buffers in large steps.
    footprint_.resident = (256 << 20) + 120 * course_.keys + 3 * course_.key_bytes;
    footprint_.peak = footprint_.resident + 64 * course_.keys;
    expected_bytes_ = footprint_.resident;
    expected_build_seconds_ = 1 + 3e-6 * static_cast<double>(course_.keys);
    return;
  }
  attempt([&] {
    // A power of two, so that a table which doubles is as full in the sample as it will be later.
    const std::size_t stride = course_.keys < 64'000 ? 1 : 32;
    // Without huge pages, whose size would drown the sample's peak.
    const auto sample =
        WorkerProcess(false).ask<Build>(build_request(stride), course_.step_timeout);
    constexpr std::uint64_t kWorkerBytes = 8 << 20;
    expected_bytes_ = *sample.memory_bytes * stride;
    footprint_.resident = kWorkerBytes + expected_bytes_;
    footprint_.peak =
        kWorkerBytes + *sample.peak_build_bytes * stride + course_.keys * sizeof(std::string_view);
    constexpr double kSlowerOutOfCache = 1.5;
    expected_build_seconds_ =
        sample.build_seconds * static_cast<double>(stride) * kSlowerOutOfCache;
  });
}

void Entrant::build() {
  attempt([&] {
    worker_ = std::make_unique<WorkerProcess>(course_.huge_pages);
    result.build = worker_->ask<Build>(build_request(1), course_.step_timeout);
  });
}

void Entrant::check() {
  attempt([&] {
    judge(result.check.emplace(worker_->ask<Check>(CheckRequest{}, course_.step_timeout)));
  });
}

void Entrant::judge(const Check& check) const {
  if (check.false_negatives > 0) {
    throw Dropout{Status::failed,
                  fmt::format("it denied {} of {} present keys", grouped(check.false_negatives),
                              grouped(check.present_checked))};
  }
  if (result.exact && check.fpr.false_positives > 0) {
    throw Dropout{Status::failed,
                  fmt::format("it claimed {} of {} absent keys", grouped(check.fpr.false_positives),
                              grouped(check.fpr.trials))};
  }
}

// Long enough to fetch, one miss at a time, as much of the structure as the caches can hold.
double Entrant::refill_seconds() const {
  constexpr double kSecondsPerByte = 160e-9 / 64;
  return static_cast<double>(std::min(expected_bytes_, course_.cache_bytes)) * kSecondsPerByte;
}

// A round trip takes a hundred lookups' time, and a store's p99.9 needs its samples too.
double Entrant::pass_seconds() const { return course_.settings.pass_seconds * (is_store_ ? 5 : 1); }

double Entrant::expected_seconds(const Task& task, bool cold) const {
  const double seconds = pass_seconds();
  if (task.workload == Workload::insert) return std::max(seconds, 2 * expected_build_seconds_);
  return 1.2 * seconds + (cold ? refill_seconds() : 0);
}

std::optional<Pass> Entrant::pass(const Task& task, int cpu_turn, bool cold) {
  std::optional<Pass> pass;
  attempt([&] {
    // The probes measure the timer and the memory, which a rate would only obscure.
    const double rate = result.family == "floor" ? 0 : course_.settings.rate;
    const PassRequest request{
        task.workload, task.mode, task.threads, pass_seconds(), cold ? refill_seconds() : 0,
        cpu_turn,      rate};
    pass = worker_->ask<Pass>(request,
                              mutates(task.workload) ? course_.step_timeout : course_.pass_timeout);
  });
  return pass;
}

void Entrant::check_after_churn() {
  attempt([&] {
    const auto check = worker_->ask<Check>(CheckRequest{.after_churn = true}, course_.step_timeout);
    judge(check);
    result.after_churn = {worker_->ask<Released>(ReleaseRequest{}, course_.step_timeout).bytes,
                          check};
  });
}

void Entrant::count_instructions() {
  if (is_store_) return;
  attempt([&] {
    constexpr double kSlowdown = 50;
    constexpr double kSlowestNs = 20'000;  // a scan would take hours
    const double timeout = kSlowdown * course_.step_timeout;
    const Callgrind callgrind;
    std::optional<WorkerProcess> worker;
    for (const auto& [task, row] : events) {
      if (!is_lookup(task.workload) || task.mode == Mode::serial || task.threads > 1 ||
          row.time().value > kSlowestNs) {
        continue;
      }
      if (!worker) worker.emplace(false, callgrind.command()).ask<Build>(build_request(1), timeout);
      const auto pass = worker->ask<Pass>(CountRequest{task.workload, task.mode}, timeout);
      result.instructions[row.id.workload + "/" + row.id.mode] =
          static_cast<double>(callgrind.last_count()) / static_cast<double>(pass.operations);
    }
  });
}

void Entrant::release() {
  attempt([&] { worker_->ask<Released>(ReleaseRequest{}, course_.step_timeout); });
}

}  // namespace memberbench

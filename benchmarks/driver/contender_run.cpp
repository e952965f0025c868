#include "benchmarks/driver/contender_run.h"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/results/output/text.h"
#include "benchmarks/system/standard_streams.h"
#include "benchmarks/worker/callgrind.h"

namespace memberbench {

ContenderRun::ContenderRun(const ConfiguredContender& contender, const std::vector<Task>& tasks,
                           const RunSetup& setup)
    : result{.name = contender.name,
             .family = contender.family,
             .description = contender.description,
             .origin = name(contender.origin),
             .exact = contender.exact,
             .capabilities = contender.capabilities},
      setup_(setup),
      placement_(placement_of(contender)),
      is_probe_(contender.is_probe),
      can_save_(contender.can("save")) {
  if (!contender.is_available()) {
    drop({Status::skipped, contender.missing});
    return;
  }
  for (const Task& task : tasks) {
    if (const auto reason = obstacle(contender, task)) {
      result.omitted.push_back({task.row(contender).name(), std::string(*reason)});
    } else {
      rows.push_back({task, {.id = task.row(contender)}});
    }
  }
}

template <class Step>
void ContenderRun::attempt(Step step) {
  if (!is_active()) return;
  try {
    step();
  } catch (const Exclusion& exclusion) {
    drop(exclusion);
  }
}

void ContenderRun::drop(const Exclusion& exclusion) {
  result.status = exclusion.status;
  result.reason = exclusion.reason;
  stop_worker();
}

void ContenderRun::stop_worker() {
  worker_.reset();
  folder_.reset();
}

BuildRequest ContenderRun::build_request(std::size_t stride) const {
  return {result.name,         setup_.data,          stride,
          setup_.settings.fpr, setup_.settings.seed, setup_.servers};
}

void ContenderRun::estimate() {
  if (const auto guess = placement_.guess_cost(setup_.keys, setup_.key_bytes)) {
    cost_ = *guess;
    return;
  }
  attempt([&] {
    // The stride is a power of two, so that a table which doubles is as full in the sample as it
    // will be later.
    const std::size_t stride = setup_.keys < 64'000 ? 1 : 32;
    // The sample gets no huge pages, whose size would drown the sample's peak.
    const auto sample = WorkerProcess(false).ask<Build>(build_request(stride), setup_.step_timeout);
    constexpr std::uint64_t kWorkerBytes = 8 << 20;
    cost_.structure_bytes = *sample.memory_bytes * stride;
    cost_.resident = kWorkerBytes + cost_.structure_bytes;
    cost_.peak =
        kWorkerBytes + *sample.peak_build_bytes * stride + setup_.keys * sizeof(std::string_view);
    constexpr double kSlowerOutOfCache = 1.5;
    cost_.build_seconds = sample.build_seconds * static_cast<double>(stride) * kSlowerOutOfCache;
  });
}

void ContenderRun::build() {
  attempt([&] {
    worker_ = std::make_unique<WorkerProcess>(setup_.huge_pages);
    result.build = worker_->ask<Build>(build_request(1), setup_.step_timeout);
  });
}

void ContenderRun::check() {
  attempt([&] {
    judge(result.check.emplace(worker_->ask<Check>(CheckRequest{}, setup_.step_timeout)));
  });
}

void ContenderRun::judge(const Check& check) const {
  if (check.false_negatives > 0) {
    throw Exclusion{Status::failed,
                    fmt::format("it denied {} of {} present keys", grouped(check.false_negatives),
                                grouped(check.present_checked))};
  }
  if (result.exact && check.fpr.false_positives > 0) {
    throw Exclusion{Status::failed,
                    fmt::format("it claimed {} of {} absent keys",
                                grouped(check.fpr.false_positives), grouped(check.fpr.trials))};
  }
}

// Returns long enough to fetch, one miss at a time, as much of the structure as the caches can
// hold.
double ContenderRun::refill_seconds() const {
  constexpr double kSecondsPerByte = 160e-9 / 64;
  return static_cast<double>(std::min(cost_.structure_bytes, setup_.cache_bytes)) * kSecondsPerByte;
}

double ContenderRun::pass_seconds() const {
  return setup_.settings.pass_seconds * placement_.pass_scale();
}

double ContenderRun::expected_seconds(const Task& task, bool cold) const {
  const double seconds = pass_seconds();
  if (task.workload == Workload::insert) return std::max(seconds, 2 * cost_.build_seconds);
  // Not every pass of signup needs a new structure.
  const double building = task.workload == Workload::signup ? cost_.build_seconds / 2 : 0;
  return 1.2 * seconds + building + (cold ? refill_seconds() : 0);
}

std::optional<Pass> ContenderRun::pass(const Task& task, int cpu_turn, bool cold) {
  std::optional<Pass> pass;
  attempt([&] {
    // The probes measure the timer and the memory, which a rate would only obscure.
    const double rate = is_probe_ ? 0 : setup_.settings.rate;
    const PassRequest request{
        task.workload, task.mode, task.threads, pass_seconds(), cold ? refill_seconds() : 0,
        cpu_turn,      rate};
    pass = worker_->ask<Pass>(request,
                              mutates(task.workload) ? setup_.step_timeout : setup_.pass_timeout);
  });
  return pass;
}

void ContenderRun::save_and_open(std::uint64_t resident) {
  attempt([&] {
    // The file takes memory too, and opening may take as much as building did.
    const std::uint64_t needed = *result.build->memory_bytes + *result.build->peak_build_bytes;
    const bool fits = resident + needed <= setup_.memory_budget;
    const SaveOutcome outcome =
        fits ? save_in_new_folder() : SaveOutcome{.error = "memory is too short for a second copy"};
    result.saved = outcome.saved;
    if (result.saved) return;
    say(fmt::format("run_bench: {} was not saved: {}", result.name, printable(outcome.error)));
    result.omitted.push_back(
        {result.name + "/save", fits ? "its file could not be written" : outcome.error});
  });
}

SaveOutcome ContenderRun::save_in_new_folder() {
  try {
    folder_.emplace();
  } catch (const std::system_error& error) {
    return {.error = fmt::format("no folder can be made in TMPDIR: {}", error.code().message())};
  }
  auto outcome = worker_->ask<SaveOutcome>(SaveRequest{folder_->path}, setup_.step_timeout);
  folder_.reset();
  return outcome;
}

void ContenderRun::check_after_churn() {
  attempt([&] {
    const auto check = worker_->ask<Check>(CheckRequest{.after_churn = true}, setup_.step_timeout);
    judge(check);
    result.after_churn = {worker_->ask<Released>(ReleaseRequest{}, setup_.step_timeout).bytes,
                          check};
  });
}

void ContenderRun::check_after_signup() {
  attempt([&] { worker_->ask<Check>(CheckRequest{.after_signup = true}, setup_.step_timeout); });
}

void ContenderRun::count_instructions() {
  if (!placement_.is_in_worker()) return;
  attempt([&] {
    constexpr double kSlowdown = 50;
    constexpr double kSlowestNs = 20'000;  // a scan would take hours
    const double timeout = kSlowdown * setup_.step_timeout;
    const Callgrind callgrind;
    std::optional<WorkerProcess> worker;
    for (const auto& [task, row] : rows) {
      if (!is_lookup(task.workload) || task.mode == Mode::serial || task.threads > 1 ||
          row.time().value > kSlowestNs) {
        continue;
      }
      if (!worker) worker.emplace(false, callgrind.command()).ask<Build>(build_request(1), timeout);
      const auto pass = worker->ask<Pass>(
          PassRequest{.workload = task.workload, .mode = task.mode, .counts_instructions = true},
          timeout);
      result.instructions[row.id.workload + "/" + row.id.mode] =
          static_cast<double>(callgrind.last_count()) / static_cast<double>(pass.operations);
    }
  });
}

void ContenderRun::release() {
  attempt([&] { worker_->ask<Released>(ReleaseRequest{}, setup_.step_timeout); });
}

}  // namespace memberbench

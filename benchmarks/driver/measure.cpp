#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <list>

#include "benchmarks/driver/context.h"
#include "benchmarks/driver/plan.h"
#include "benchmarks/driver/wave_runner.h"
#include "benchmarks/results/output/text.h"
#include "benchmarks/system/interrupt.h"
#include "benchmarks/system/shared_keys.h"
#include "benchmarks/system/system_files.h"
#include "benchmarks/worker/floor.h"

namespace memberbench {
namespace {

constexpr Task kSerial{.mode = Mode::serial};
constexpr Task kLoop{.mode = Mode::loop};
constexpr Task kBatch{.mode = Mode::batch};

// Returns 8 ms up to 100,000 keys and 40 ms from 10 million: slower lookups need longer for a
// sample.
double default_pass_seconds(std::size_t keys) {
  return std::round(std::clamp(8 + 16 * std::log10(static_cast<double>(keys) / 1e5), 8.0, 40.0)) /
         1000;
}

class Measurement {
 public:
  Measurement(const Plan& plan, const KeySet& set) : plan_(plan) {
    const auto keys = static_cast<double>(set.present.size());
    const auto bytes = static_cast<double>(set.present.byte_size());
    run_.context = describe_context(plan.huge_pages, plan.commit);
    run_.dataset = {set.present.size(), set.duplicates,
                    bytes / keys,       fingerprint(set.present.span(), set.type),
                    set.source,         std::string(name(set.type))};
    run_.settings = plan.settings;
    if (run_.settings.pass_seconds == 0)
      run_.settings.pass_seconds = default_pass_seconds(set.present.size());

    const double pass_timeout =
        30 + 20 * run_.settings.pass_seconds +
        (plan.settings.rate > 0 ? 100 * plan.threads.back() / plan.settings.rate : 0);
    setup_.keys = set.present.size();
    setup_.key_bytes = set.present.byte_size();
    setup_.settings = run_.settings;
    setup_.huge_pages = plan.huge_pages;
    setup_.step_timeout =
        plan.timeout_seconds.value_or(30 + pass_timeout + 40e-6 * keys + 1e-6 * bytes);
    setup_.pass_timeout = plan.timeout_seconds.value_or(pass_timeout);
    setup_.servers = plan.servers;
    for (const Cache& cache : run_.context.caches) {
      setup_.cache_bytes = std::max<std::uint64_t>(setup_.cache_bytes, cache.size);
    }
    for (const ConfiguredContender& contender : plan.contenders)
      contenders_.emplace_back(contender, all_tasks(plan), setup_);
    for (const ConfiguredContender& probe : floor_probes()) {
      probes_.emplace_back(probe, std::vector{probe.can("batch") ? kBatch : kSerial, kLoop},
                           setup_);
    }
  }

  void run(KeySet set) {
    Progress progress;
    progress.show("preparing the queries");
    share(std::move(set));
    malloc_trim(0);
    progress.show("estimating memory");
    std::vector<WaveRunner> runners = plan_runners();
    for (const WaveRunner& runner : runners) progress.expect(runner.expected_seconds());
    for (WaveRunner& runner : runners) runner.run(progress);
    if (!plan_.count_instructions) return;
    for (ContenderRun& contender : contenders_) {
      progress.show("counting the instructions of " + contender.result.name);
      contender.count_instructions();
    }
  }

  Run finish(bool partial) {
    run_.partial = partial;
    for (ContenderRun& contender : contenders_) {
      if (contender.is_active() && !contender.result.check)
        contender.drop({Status::skipped, "the run was interrupted"});
      run_.structures.push_back(contender.result);
      for (const ContenderRun::TimedRow& timed : contender.rows) {
        if (contender.is_active() && !timed.row.samples.empty()) run_.rows.push_back(timed.row);
      }
    }
    for (const ContenderRun& probe : probes_) record_probe(probe);
    return std::move(run_);
  }

 private:
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the private copy is freed on return
  void share(KeySet set) {
    const auto keep = [this](Descriptor file) {
      return files_.emplace_back(std::move(file)).get();
    };
    setup_.data.key_width = set.width();
    setup_.data.present = keep(share_keys(set.present.span()));
    setup_.data.absent = keep(share_keys(set.absent.span()));
    std::vector<Workload> workloads = plan_.workloads;
    workloads.push_back(kLoop.workload);  // for the probes and the reference
    for (const Workload workload : workloads) {
      if (setup_.data.streams.contains(workload)) continue;
      InterruptGuard::throw_if_caught();
      const Stream stream =
          make_stream(workload, set, {run_.settings.seed, run_.settings.hit_rate, plan_.replay});
      setup_.data.streams[workload] = keep(share_keys(stream.keys.span(), stream.truth));
    }
  }

  std::vector<WaveRunner> plan_runners() {
    const std::uint64_t budget =
        std::min(available_memory() / 20 * 19, plan_.memory_limit.value_or(UINT64_MAX));
    setup_.memory_budget = budget;
    std::vector<ContenderRun*> admitted;
    std::vector<ExpectedCost> costs;
    for (auto* group : {&contenders_, &probes_}) {
      for (ContenderRun& contender : *group) {
        contender.estimate();
        if (contender.is_active() && contender.cost().peak > budget) {
          contender.drop(
              {Status::skipped, fmt::format("it needs about {} to build, and {} is free",
                                            byte_size(static_cast<double>(contender.cost().peak)),
                                            byte_size(static_cast<double>(budget)))});
        }
        if (!contender.is_active()) continue;
        admitted.push_back(&contender);
        costs.push_back(contender.cost());
      }
    }

    std::vector<Wave> waves = plan_waves(costs, std::nullopt, budget);
    if (waves.size() > 1 && plan_.reference) {
      waves = plan_waves(costs, new_reference(*plan_.reference).cost(), budget);
    }
    std::vector<WaveRunner> runners;
    for (const Wave& wave : waves) {
      std::vector<ContenderRun*> members;
      members.reserve(wave.members.size() + 1);
      for (const std::size_t index : wave.members) members.push_back(admitted[index]);
      ContenderRun* reference = nullptr;
      if (wave.with_reference && plan_.reference)
        reference = members.emplace_back(&new_reference(*plan_.reference));
      runners.emplace_back(members, reference, run_.settings);
    }
    return runners;
  }

  ContenderRun& new_reference(const ConfiguredContender& contender) {
    ContenderRun& reference = references_.emplace_back(contender, std::vector{kLoop}, setup_);
    reference.estimate();
    return reference;
  }

  void record_probe(const ContenderRun& probe) {
    const Row& other = probe.rows.at(0).row;
    const Row& loop = probe.rows.at(1).row;
    if (!probe.result.build || other.samples.empty() || loop.samples.empty()) return;
    if (const auto timer = other.percentiles()) {
      run_.overhead = {loop.time().value, other.time().value, *timer};
    } else {
      run_.floor.push_back({*probe.result.build->memory_bytes, loop.time(), other.time()});
    }
  }

  const Plan& plan_;
  Run run_;
  RunSetup setup_;
  std::vector<Descriptor> files_;
  std::list<ContenderRun> contenders_;
  std::list<ContenderRun> probes_;
  std::list<ContenderRun> references_;
};

}  // namespace

Run measure(const Plan& plan, KeySet keys) {
  Measurement measurement(plan, keys);
  try {
    measurement.run(std::move(keys));
  } catch (const Interrupted&) {
    return measurement.finish(true);
  }
  return measurement.finish(false);
}

}  // namespace memberbench

#include "memberbench/harness/measure.h"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <list>

#include "memberbench/harness/context.h"
#include "memberbench/harness/floor.h"
#include "memberbench/harness/interrupt.h"
#include "memberbench/harness/race.h"
#include "memberbench/harness/shared_keys.h"
#include "memberbench/harness/system_files.h"
#include "memberbench/results/text.h"

namespace memberbench {
namespace {

constexpr Task kSerial{.mode = Mode::serial};
constexpr Task kLoop{.mode = Mode::loop};
constexpr Task kBatch{.mode = Mode::batch};

// 8 ms up to 100,000 keys and 40 ms from 10 million: slower lookups need longer for a sample.
double default_pass_seconds(std::size_t keys) {
  return std::round(std::clamp(8 + 16 * std::log10(static_cast<double>(keys) / 1e5), 8.0, 40.0)) /
         1000;
}

class Measurement {
 public:
  Measurement(const Plan& plan, const KeySet& set) : plan_(plan) {
    const auto keys = static_cast<double>(set.present.size());
    const auto bytes = static_cast<double>(set.present.byte_size());
    run_.context = describe_context(plan.huge_pages);
    run_.dataset = {set.present.size(), set.duplicates, bytes / keys,
                    fingerprint(set.present.span()), set.source};
    run_.settings = plan.settings;
    if (run_.settings.pass_seconds == 0)
      run_.settings.pass_seconds = default_pass_seconds(set.present.size());

    const double pass_timeout =
        30 + 20 * run_.settings.pass_seconds +
        (plan.settings.rate > 0 ? 100 * plan.threads.back() / plan.settings.rate : 0);
    course_ = {.keys = set.present.size(),
               .key_bytes = set.present.byte_size(),
               .settings = run_.settings,
               .huge_pages = plan.huge_pages,
               .cache_bytes = 8 << 20,  // if the system does not say
               .step_timeout =
                   plan.timeout_seconds.value_or(30 + pass_timeout + 40e-6 * keys + 1e-6 * bytes),
               .pass_timeout = plan.timeout_seconds.value_or(pass_timeout)};
    for (const Cache& cache : run_.context.caches) {
      course_.cache_bytes = std::max<std::uint64_t>(course_.cache_bytes, cache.size);
    }
    for (const Contender& contender : plan.contenders)
      entrants_.emplace_back(contender, all_tasks(plan), course_);
    for (const Contender& probe : floor_probes()) {
      probes_.emplace_back(
          probe, std::vector{probe.name == kNothingProbe ? kSerial : kBatch, kLoop}, course_);
    }
  }

  void run(KeySet set) {
    Progress progress;
    progress.show("preparing the queries");
    share(std::move(set));
    malloc_trim(0);
    progress.show("estimating memory");
    std::vector<Race> races = plan_races();
    for (const Race& race : races) progress.expect(race.expected_seconds());
    for (Race& race : races) race.run(progress);
    if (!plan_.count_instructions) return;
    for (Entrant& entrant : entrants_) {
      progress.show("counting the instructions of " + entrant.result.name);
      entrant.count_instructions();
    }
  }

  Run finish(bool partial) {
    run_.partial = partial;
    for (Entrant& entrant : entrants_) {
      if (entrant.is_in() && !entrant.result.check)
        entrant.drop({Status::skipped, "the run was interrupted"});
      run_.structures.push_back(entrant.result);
      for (const Entrant::Event& event : entrant.events) {
        if (entrant.is_in() && !event.row.samples.empty()) run_.rows.push_back(event.row);
      }
    }
    for (const Entrant& probe : probes_) record_probe(probe);
    return std::move(run_);
  }

 private:
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the private copy is freed on return
  void share(KeySet set) {
    const auto keep = [this](Descriptor file) {
      return files_.emplace_back(std::move(file)).get();
    };
    course_.data.present = keep(share_keys(set.present.span()));
    course_.data.absent = keep(share_keys(set.absent.span()));
    std::vector<Workload> workloads = plan_.workloads;
    workloads.push_back(kLoop.workload);  // for the probes and the reference
    for (const Workload workload : workloads) {
      if (course_.data.streams.contains(workload)) continue;
      InterruptGuard::throw_if_caught();
      const Stream stream =
          make_stream(workload, set, {run_.settings.seed, run_.settings.hit_rate, plan_.replay});
      course_.data.streams[workload] = keep(share_keys(stream.keys.span(), stream.truth));
    }
  }

  std::vector<Race> plan_races() {
    const std::uint64_t budget =
        std::min(available_memory() / 20 * 19, plan_.memory_limit.value_or(UINT64_MAX));
    std::vector<Entrant*> starters;
    std::vector<Footprint> footprints;
    for (auto* group : {&entrants_, &probes_}) {
      for (Entrant& entrant : *group) {
        entrant.estimate();
        if (entrant.is_in() && entrant.footprint().peak > budget) {
          entrant.drop({Status::skipped,
                        fmt::format("it needs about {} to build, and {} is free",
                                    byte_size(static_cast<double>(entrant.footprint().peak)),
                                    byte_size(static_cast<double>(budget)))});
        }
        if (!entrant.is_in()) continue;
        starters.push_back(&entrant);
        footprints.push_back(entrant.footprint());
      }
    }

    std::vector<Wave> waves = plan_waves(footprints, std::nullopt, budget);
    if (waves.size() > 1 && plan_.reference) {
      waves = plan_waves(footprints, new_reference(*plan_.reference).footprint(), budget);
    }
    std::vector<Race> races;
    for (const Wave& wave : waves) {
      std::vector<Entrant*> members;
      members.reserve(wave.members.size() + 1);
      for (const std::size_t index : wave.members) members.push_back(starters[index]);
      Entrant* reference = nullptr;
      if (wave.with_reference && plan_.reference)
        reference = members.emplace_back(&new_reference(*plan_.reference));
      races.emplace_back(members, reference, run_.settings);
    }
    return races;
  }

  Entrant& new_reference(const Contender& contender) {
    Entrant& reference = references_.emplace_back(contender, std::vector{kLoop}, course_);
    reference.estimate();
    return reference;
  }

  void record_probe(const Entrant& probe) {
    const Row& other = probe.events.at(0).row;
    const Row& loop = probe.events.at(1).row;
    if (!probe.result.build || other.samples.empty() || loop.samples.empty()) return;
    if (const auto timer = other.percentiles()) {
      run_.overhead = {loop.time().value, other.time().value, *timer};
    } else {
      run_.floor.push_back({*probe.result.build->memory_bytes, loop.time(), other.time()});
    }
  }

  const Plan& plan_;
  Run run_;
  Course course_;
  std::vector<Descriptor> files_;
  std::list<Entrant> entrants_;
  std::list<Entrant> probes_;
  std::list<Entrant> references_;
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

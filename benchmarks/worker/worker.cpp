#include "benchmarks/worker/worker.h"

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "benchmarks/catalog/pair.h"
#include "benchmarks/system/clock.h"
#include "benchmarks/worker/callgrind.h"
#include "benchmarks/worker/channel.h"
#include "benchmarks/worker/checks.h"
#include "benchmarks/worker/floor.h"
#include "benchmarks/worker/passes.h"
#include "benchmarks/worker/placement.h"
#include "benchmarks/worker/saving.h"
#include "benchmarks/worker/signup.h"

namespace memberbench {
namespace {

class Worker {
 public:
  Worker(ConfiguredContender contender, const BuildRequest& request)
      : contender_(std::move(contender)),
        data_(request.data),
        options_{.fpr = contender_.fpr.value_or(request.fpr), .seed = request.seed},
        present_(data_.present),
        inserts_([this](Keys keys) { return build_to_grow(keys); }, present_, contender_.exact) {}

  Build build(std::size_t stride) {
    built_ = placement_.build(contender_, present_.keys.views(stride), options_);
    return built_.figures;
  }

  Message answer(const Message& request) {
    if (const auto* wanted = std::get_if<PassRequest>(&request)) return pass(*wanted);
    if (const auto* wanted = std::get_if<CheckRequest>(&request)) return check(*wanted);
    if (const auto* wanted = std::get_if<SaveRequest>(&request)) return save(*wanted);
    return Released{placement_.release(built_)};
  }

 private:
  struct Queries {
    explicit Queries(int descriptor) : stream(descriptor) {}

    SharedKeys stream;
    std::vector<std::unique_ptr<QueryRunner>> runners;
    std::map<std::string, double> counters;
  };

  std::unique_ptr<Subject> build_to_grow(Keys keys) const {
    Options options = options_;
    if (contender_.needs_capacity()) options.capacity = present_.keys.size();
    return contender_.build(keys, options);
  }

  SignupWorkload& signups() {
    const auto build = [this](std::size_t capacity) {
      Options options = options_;
      options.capacity = capacity;
      return contender_.build(present_.keys.views(), options);
    };
    if (!signups_)
      signups_.emplace(build, contender_, present_.keys, data_.streams.at(Workload::signup));
    return *signups_;
  }

  Queries& queries(Workload workload, std::size_t threads) {
    const auto [entry, is_new] = queries_.try_emplace(workload, data_.streams.at(workload));
    Queries& found = entry->second;
    const KeySpan keys = found.stream.keys;
    if (const Subject* filter = tiers_of(*built_.subject).filter;
        is_new && filter != nullptr && is_lookup(workload)) {
      std::size_t passed = 0;
      for (std::size_t i = 0; i < keys.size(); ++i) passed += filter->contains(keys[i]);
      found.counters["second_tier_share"] =
          static_cast<double>(passed) / static_cast<double>(keys.size());
    }
    while (found.runners.size() < threads) {
      auto runner = std::make_unique<QueryRunner>(workload, found.stream, contender_.exact,
                                                  present_.keys.size());
      runner->seek(first_query(found.runners.size(), keys.size()));
      found.runners.push_back(std::move(runner));
    }
    return found;
  }

  Pass pass(const PassRequest& request) {
    if (request.workload == Workload::insert) return inserts_.pass(request);
    if (request.workload == Workload::signup) return signups().pass(request);
    const Queries& found = queries(request.workload, request.threads);
    if (request.counts_instructions)
      return {counted_lookups(*built_.subject, found.stream.keys, request.mode)};
    Pass pass = timed_pass(*built_.subject, std::span(found.runners).first(request.threads),
                           request, contender_.can("batch"));
    pass.counters = found.counters;
    placement_.add_counters(*built_.subject, request, pass);
    return pass;
  }

  Check check(const CheckRequest& request) {
    if (request.after_signup) {
      signups().check_nothing_is_lost();
      return {};
    }
    if (request.after_churn) {
      // Passes are bounded in time. Finishing the stream gives slow structures a whole cycle too.
      QueryRunner& runner = *queries(Workload::churn, 1).runners.front();
      const auto start = Clock::now();
      for (Pass rest; !runner.at_end() && !too_slow_to_finish(start, rest.operations);) {
        runner.run_chunk(*built_.subject, TimingMode::loop, rest);
      }
      runner.rewind(*built_.subject);
    }
    const SharedKeys absent(data_.absent);
    const std::size_t keys = present_.keys.size();
    const bool pools = !contender_.exact && placement_.is_in_worker() && !request.after_churn;
    const std::size_t copies =
        pools ? std::clamp<std::size_t>(absent.keys.size() / keys, 1, filters_to_pool(keys)) : 1;
    // Many filters take no seed, so each further copy gets other keys too: absent ones, from among
    // those that the copy before it was asked for.
    const auto copy = [&](std::size_t i) -> std::shared_ptr<const Subject> {
      if (i == 0) return built_.subject;
      const KeySpan others = absent.keys.subspan(absent.keys.size() * (i - 1) / copies, keys);
      return contender_.build(others.views(), {.fpr = options_.fpr, .seed = options_.seed + i});
    };
    Check check = check_present(*built_.subject, contender_, present_.keys);
    check.fpr = measure_fpr(contender_, copies, copy, absent.keys, options_.fpr);
    return check;
  }

  SaveOutcome save(const SaveRequest& request) const {
    const SharedKeys absent(data_.absent);
    return save_and_open(*built_.subject, contender_, request.folder, present_.keys, absent.keys);
  }

  ConfiguredContender contender_;
  const Placement& placement_ = placement_of(contender_);
  SharedData data_;
  Options options_;
  SharedKeys present_;
  Built built_;
  std::map<Workload, Queries> queries_;
  InsertWorkload inserts_;
  std::optional<SignupWorkload> signups_;
};

void answer_requests(Catalog& catalog, const Channel& channel) {
  const std::optional<Message> first = channel.receive();
  if (!first) return;
  const auto& request = std::get<BuildRequest>(*first);
  catalog.servers = request.servers;
  catalog.key_width = request.data.key_width;
  const auto probes = floor_probes();
  const auto probe = std::ranges::find(probes, request.contender, &Contender::name);
  Worker worker(probe == probes.end() ? catalog.find(request.contender) : *probe, request);
  channel.send(worker.build(request.stride));
  while (const std::optional<Message> next = channel.receive()) {
    const Message answer = worker.answer(*next);
    std::fflush(stdout);
    channel.send(answer);
  }
}

}  // namespace

void serve(Catalog catalog, int socket) {
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // short of memory, lose a row and not the run
  const Channel channel{Descriptor(socket)};
  try {
    answer_requests(catalog, channel);
  } catch (const CannotHold& refusal) {
    channel.send(Exclusion{Status::skipped, refusal.what()});
  } catch (const std::bad_alloc&) {
    channel.send(Exclusion{Status::failed, "it ran out of memory"});
  } catch (const std::exception& error) {
    channel.send(Exclusion{Status::failed, error.what()});
  }
  _exit(0);
}

}  // namespace memberbench

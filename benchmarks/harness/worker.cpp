#include "memberbench/harness/worker.h"

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "memberbench/harness/callgrind.h"
#include "memberbench/harness/channel.h"
#include "memberbench/harness/checks.h"
#include "memberbench/harness/floor.h"
#include "memberbench/harness/memory_probe.h"
#include "memberbench/harness/passes.h"
#include "memberbench/structures/detail/hash.h"

namespace memberbench {
namespace {

class Worker {
 public:
  Worker(const Contenders& contenders, const BuildRequest& request)
      : contender_(find_contender(contenders, request.contender)),
        data_(request.data),
        options_{.fpr = request.fpr, .seed = request.seed},
        present_(data_.present),
        growth_([this](Keys keys) { return build_to_grow(keys); }, present_, contender_.exact) {}

  Build build(std::size_t stride) {
    const std::vector<std::string_view> keys = present_.keys.views(stride);
    const MemoryUse before = MemoryUse::now();
    const PeakWatch peak;
    const auto start = Clock::now();
    subject_ = contender_.build(keys, options_);
    const double seconds = seconds_since(start);
    const std::uint64_t peak_bytes = peak.growth();
    if (const auto report = subject_->report()) {
      return {.memory_bytes = report->memory_bytes, .build_seconds = seconds, .store = report};
    }
    const MemoryUse after = MemoryUse::now();
    const auto growth = [&](std::int64_t MemoryUse::*field) -> std::uint64_t {
      return std::max<std::int64_t>(after.*field - before.*field, 0);
    };
    return {.memory_bytes = after.bytes_over(before),
            .peak_build_bytes = std::max(peak_bytes, after.bytes_over(before)),
            .resident_bytes = growth(&MemoryUse::resident),
            .huge_page_bytes = growth(&MemoryUse::huge_pages),
            .build_seconds = seconds};
  }

  Message answer(const Message& request) {
    if (const auto* wanted = std::get_if<PassRequest>(&request)) return pass(*wanted);
    if (const auto* wanted = std::get_if<CheckRequest>(&request)) return check(*wanted);
    if (const auto* wanted = std::get_if<CountRequest>(&request)) {
      const SharedKeys stream(data_.streams.at(wanted->workload));
      return Pass{.operations = counted_lookups(*subject_, stream.keys, wanted->mode)};
    }
    const auto report = subject_ ? subject_->report() : std::nullopt;
    const MemoryUse before = MemoryUse::now();
    subject_.reset();
    return Released{report ? report->memory_bytes : before.bytes_over(MemoryUse::now())};
  }

 private:
  struct Queries {
    explicit Queries(int descriptor) : stream(descriptor) {}

    SharedKeys stream;
    std::vector<std::unique_ptr<Player>> players;
    std::map<std::string, double> counters;
  };

  std::unique_ptr<Subject> build_to_grow(Keys keys) const {
    Options options = options_;
    if (contender_.needs_capacity) options.capacity = present_.keys.size();
    return contender_.build(keys, options);
  }

  Queries& queries(Workload workload, std::size_t threads) {
    const auto [entry, is_new] = queries_.try_emplace(workload, data_.streams.at(workload));
    Queries& found = entry->second;
    const KeySpan keys = found.stream.keys;
    if (const Subject* filter = subject_->first_tier();
        is_new && filter != nullptr && is_lookup(workload)) {
      std::size_t passed = 0;
      for (std::size_t i = 0; i < keys.size(); ++i) passed += filter->contains(keys[i]);
      found.counters["second_tier_share"] =
          static_cast<double>(passed) / static_cast<double>(keys.size());
    }
    while (found.players.size() < threads) {
      auto player =
          std::make_unique<Player>(workload, found.stream, contender_.exact, present_.keys.size());
      // Far apart, so that one thread does not fetch lines for another.
      player->seek(detail::reduce(found.players.size() * detail::kGolden, keys.size()));
      found.players.push_back(std::move(player));
    }
    return found;
  }

  Pass pass(const PassRequest& request) {
    if (request.workload == Workload::insert) return growth_.pass(request);
    const Queries& found = queries(request.workload, request.threads);
    Pass pass = timed_pass(*subject_, std::span(found.players).first(request.threads), request,
                           contender_.capabilities.batch);
    pass.counters = found.counters;
    if (contender_.is_store && request.mode == Mode::serial)
      pass.counters["round_trip_ns"] = round_trip_ns(*subject_, request);
    return pass;
  }

  Check check(const CheckRequest& request) {
    if (request.after_churn) {
      // Passes are bounded in time. Finishing the stream gives slow structures a whole lap too.
      Player& player = *queries(Workload::churn, 1).players.front();
      const auto start = Clock::now();
      for (Pass rest; !player.at_end() && !too_slow_to_finish(start, rest.operations);) {
        player.play(*subject_, Pace::loop, rest);
      }
      player.rewind(*subject_);
    }
    const SharedKeys absent(data_.absent);
    const std::size_t keys = present_.keys.size();
    const bool pools = !contender_.exact && !contender_.is_store && !request.after_churn;
    const std::size_t copies =
        pools ? std::clamp<std::size_t>(absent.keys.size() / keys, 1, filters_to_pool(keys)) : 1;
    // Many filters take no seed, so each further copy gets other keys too: absent ones, from among
    // those that the copy before it was asked for.
    const auto copy = [&](std::size_t i) -> std::shared_ptr<const Subject> {
      if (i == 0) return subject_;
      const KeySpan others = absent.keys.subspan(absent.keys.size() * (i - 1) / copies, keys);
      return contender_.build(others.views(), {.fpr = options_.fpr, .seed = options_.seed + i});
    };
    Check check = check_present(*subject_, contender_, present_.keys);
    check.fpr = measure_fpr(contender_, copies, copy, absent.keys, options_.fpr);
    return check;
  }

  Contender contender_;
  SharedData data_;
  Options options_;
  SharedKeys present_;
  std::shared_ptr<Subject> subject_;
  std::map<Workload, Queries> queries_;
  Growth growth_;
};

void answer_requests(Contenders contenders, const Channel& channel) {
  const std::optional<Message> first = channel.receive();
  if (!first) return;
  const auto& request = std::get<BuildRequest>(*first);
  std::ranges::copy(floor_probes(), std::back_inserter(contenders));
  Worker worker(contenders, request);
  channel.send(worker.build(request.stride));
  while (const std::optional<Message> next = channel.receive()) {
    const Message answer = worker.answer(*next);
    std::fflush(stdout);
    channel.send(answer);
  }
}

}  // namespace

void serve(const Contenders& contenders, int socket) {
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // short of memory, lose a row and not the run
  const Channel channel{Descriptor(socket)};
  try {
    answer_requests(contenders, channel);
  } catch (const CannotHold& refusal) {
    channel.send(Dropout{Status::skipped, refusal.what()});
  } catch (const std::bad_alloc&) {
    channel.send(Dropout{Status::failed, "it ran out of memory"});
  } catch (const std::exception& error) {
    channel.send(Dropout{Status::failed, error.what()});
  }
  _exit(0);
}

}  // namespace memberbench

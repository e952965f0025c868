#include "benchmarks/worker/passes.h"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <latch>
#include <mutex>

#include "benchmarks/worker/checks.h"
#include "benchmarks/worker/threads.h"

namespace memberbench {
namespace {

using QueryRunners = std::span<const std::unique_ptr<QueryRunner>>;

// One thread's part in a pass.
struct ThreadPart {
  Pass pass;
  CpuUse start;
  CpuUse end;
  // For each chunk, the share of its time that was inside the timer. The rest went to copying
  // queries and checking answers.
  std::vector<double> timed_shares;
};

// Threads may take turns on a CPU, so their rates cannot be added. Their throughput is all their
// operations over the wall time, less the usual share of it that is outside the timer.
Pass combined(const std::vector<ThreadPart>& parts, int cpu_turn) {
  Pass total;
  Clock::time_point start = Clock::time_point::max();
  Clock::time_point end = Clock::time_point::min();
  CpuTotal used;
  std::vector<double> timed_shares;
  for (const ThreadPart& part : parts) {
    total.operations += part.pass.operations;
    total.latencies.merge(part.pass.latencies);
    start = std::min(start, part.start.time);
    end = std::max(end, part.end.time);
    used.add(part.start, part.end);
    timed_shares.insert(timed_shares.end(), part.timed_shares.begin(), part.timed_shares.end());
  }
  used.wall_seconds = std::chrono::duration<double>(end - start).count();
  total.seconds =
      parts.size() == 1 ? parts[0].pass.seconds : used.wall_seconds * median(timed_shares).value;
  used.charge(total, parts.size(), cpu_turn);
  return total;
}

// Calls `work(runner)` for each runner at once.
template <class Work>
std::vector<ThreadPart> on_runners(QueryRunners runners, int cpu_turn, Work work) {
  return on_threads(runners.size(), cpu_turn,
                    [&](std::size_t thread) -> ThreadPart { return work(*runners[thread]); });
}

void warm_up(Subject& subject, QueryRunner& runner, TimingMode timing, double seconds) {
  Pass discarded;
  const auto start = Clock::now();
  while (runner.run_chunk(subject, timing, discarded) || seconds_since(start) < seconds) {
  }
}

// All threads warm up, then start together and stop at one deadline.
Pass measure(Subject& subject, QueryRunners runners, TimingMode timing, double seconds,
             int cpu_turn) {
  std::latch warmed_up(std::ssize(runners));
  std::once_flag started;
  Clock::time_point start;
  const auto work = [&](QueryRunner& runner) {
    try {
      warm_up(subject, runner, timing, seconds / 8);
    } catch (...) {
      warmed_up.count_down();
      throw;
    }
    warmed_up.arrive_and_wait();
    std::call_once(started, [&] { start = Clock::now(); });
    ThreadPart part;
    part.start = CpuUse::now();
    double elapsed = seconds_since(start);
    while (part.pass.operations < kLeastOperations || elapsed < seconds) {
      const double timed_before = part.pass.seconds;
      runner.run_chunk(subject, timing, part.pass);
      const double elapsed_before = std::exchange(elapsed, seconds_since(start));
      if (runners.size() > 1)
        part.timed_shares.push_back((part.pass.seconds - timed_before) /
                                    (elapsed - elapsed_before));
    }
    part.end = CpuUse::now();
    return part;
  };
  return combined(on_runners(runners, cpu_turn, work), cpu_turn);
}

// Runs an open loop. Requests fall due at a fixed rate whether or not the last was answered, and
// each one's latency counts from then. A stall so shows in every request that it holds up.
Histogram latencies_at_rate(Subject& subject, QueryRunner& runner, double rate, double seconds) {
  constexpr double kLeastRequests = 100;
  const auto requests = static_cast<std::uint64_t>(std::max(rate * seconds, kLeastRequests));
  Histogram latencies;
  const auto start = Clock::now();
  for (std::uint64_t i = 1; i <= requests; ++i) {
    const auto due =
        start + std::chrono::nanoseconds(std::llround(static_cast<double>(i) * 1e9 / rate));
    latencies.add(std::chrono::nanoseconds(runner.run_when_due(subject, due) - due).count());
  }
  return latencies;
}

}  // namespace

Pass timed_pass(Subject& subject, QueryRunners runners, const PassRequest& request,
                bool has_batch) {
  const int turn = request.cpu_turn;
  if (request.refill_seconds > 0) {
    const TimingMode fastest =
        has_batch && is_lookup(request.workload) ? TimingMode::batch : TimingMode::loop;
    on_runners(runners, turn, [&](QueryRunner& runner) {
      warm_up(subject, runner, fastest, request.refill_seconds);
      return ThreadPart{};
    });
  }
  if (request.mode != Mode::serial) {
    const TimingMode timing = request.mode == Mode::batch ? TimingMode::batch : TimingMode::loop;
    return measure(subject, runners, timing, request.seconds, turn);
  }
  const double half = request.seconds / 2;
  Pass pass = measure(subject, runners, TimingMode::fenced, half, turn);
  if (request.rate == 0) {
    const Pass stamped = measure(subject, runners, TimingMode::stamped, half, turn);
    pass.latencies = stamped.latencies;
    pass.cpu_share = std::min(pass.cpu_share, stamped.cpu_share);
    return pass;
  }
  const auto at_rate = [&](QueryRunner& runner) {
    return ThreadPart{
        {.latencies = latencies_at_rate(subject, runner, request.rate / request.threads, half)}};
  };
  for (const ThreadPart& part : on_runners(runners, turn, at_rate))
    pass.latencies.merge(part.pass.latencies);
  return pass;
}

Pass InsertWorkload::pass(const PassRequest& request) {
  ThreadPart part;
  part.start = CpuUse::now();
  while (part.pass.operations == 0 || seconds_since(part.start.time) < request.seconds) {
    if (grow(request, part.pass)) continue;
    part.pass = {};
    start_keys_ = present_.keys.size() / 2;
  }
  part.end = CpuUse::now();
  Pass pass = combined({part}, request.cpu_turn);
  pass.counters["start_keys"] = static_cast<double>(start_keys_);
  return pass;
}

// Returns false if it gave up growing from empty.
bool InsertWorkload::grow(const PassRequest& request, Pass& pass) {
  // Else this growth would reuse the last one's freed nodes, in the order that they were freed.
  malloc_trim(0);
  const auto subject = build_(present_.keys.subspan(0, start_keys_).views());
  const auto runner =
      std::make_unique<QueryRunner>(Workload::insert, present_, exact_, present_.keys.size());
  runner->seek(start_keys_);
  const CpuPin pin(request.cpu_turn);  // after the build, or a store's server would inherit it
  // Every insert is stamped: one unstamped rehash would be missing from the tail.
  const TimingMode timing = request.mode == Mode::serial ? TimingMode::stamped : TimingMode::loop;
  const auto start = Clock::now();
  while (!runner->at_end()) {
    runner->run_chunk(*subject, timing, pass);
    if (start_keys_ == 0) {
      if (too_slow_to_finish(start, runner->position()) && present_.keys.size() > 1) return false;
    } else if (pass.operations >= kLeastOperations && seconds_since(start) > request.seconds) {
      break;
    }
  }
  return true;
}

}  // namespace memberbench

#include "memberbench/harness/passes.h"

#include <malloc.h>
#include <sched.h>

#include <cmath>
#include <ctime>
#include <future>
#include <latch>

#include "memberbench/harness/checks.h"

namespace memberbench {
namespace {

// Keeps the calling thread on one CPU. All rows of a round use the same one, and rounds take turns,
// so that neither a migration nor one CPU's noisy neighbour favours a row.
class CpuPin {
 public:
  explicit CpuPin(int turn) {
    sched_getaffinity(0, sizeof allowed_, &allowed_);
    int skip = turn % std::max(CPU_COUNT(&allowed_), 1);
    cpu_set_t one{};
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &allowed_) && skip-- == 0) CPU_SET(cpu, &one);
    }
    sched_setaffinity(0, sizeof one, &one);
  }
  CpuPin(const CpuPin&) = delete;
  CpuPin& operator=(const CpuPin&) = delete;
  ~CpuPin() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

 private:
  cpu_set_t allowed_{};
};

// The share of the time since construction for which this thread ran. Reading the thread's clock
// takes a system call, which is too slow to make around each chunk.
class CpuShare {
 public:
  double now() const {
    const double cpu = thread_seconds() - cpu_start_;
    return cpu / seconds_since(start_);
  }

 private:
  static double thread_seconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
  }

  Clock::time_point start_ = Clock::now();
  double cpu_start_ = thread_seconds();
};

// A pass of a scan, or of a sorted vector's churn, is a few operations; fewer would be no sample.
constexpr std::uint64_t kLeastOperations = 8;

void warm_up(Subject& subject, Player& player, Pace pace, double seconds) {
  Pass discarded;
  const auto start = Clock::now();
  while (player.play(subject, pace, discarded) || seconds_since(start) < seconds) {
  }
}

Pass measure(Subject& subject, Player& player, Pace pace, double seconds) {
  warm_up(subject, player, pace, seconds / 8);
  Pass pass;
  const CpuShare share;
  const auto start = Clock::now();
  while (pass.operations < kLeastOperations || seconds_since(start) < seconds)
    player.play(subject, pace, pass);
  pass.cpu_seconds = pass.seconds * share.now();
  return pass;
}

// An open loop: requests fall due at a fixed rate whether or not the last was answered, and each
// one's latency counts from then. A stall so shows in every request that it holds up.
Histogram latencies_at_rate(Subject& subject, Player& player, double rate, double seconds) {
  constexpr double kLeastRequests = 100;
  const auto requests = static_cast<std::uint64_t>(std::max(rate * seconds, kLeastRequests));
  Histogram latencies;
  const auto start = Clock::now();
  for (std::uint64_t i = 1; i <= requests; ++i) {
    const auto due =
        start + std::chrono::nanoseconds(std::llround(static_cast<double>(i) * 1e9 / rate));
    latencies.add(std::chrono::nanoseconds(player.play_at(subject, due) - due).count());
  }
  return latencies;
}

Pass thread_pass(Subject& subject, Player& player, const PassRequest& request, bool has_batch) {
  if (request.refill_seconds > 0) {
    warm_up(subject, player, has_batch && is_lookup(request.workload) ? Pace::batch : Pace::loop,
            request.refill_seconds);
  }
  if (request.mode != Mode::serial) {
    return measure(subject, player, request.mode == Mode::batch ? Pace::batch : Pace::loop,
                   request.seconds);
  }
  Pass pass = measure(subject, player, Pace::fenced, request.seconds / 2);
  pass.latencies =
      request.rate > 0
          ? latencies_at_rate(subject, player, request.rate / request.threads, request.seconds / 2)
          : measure(subject, player, Pace::stamped, request.seconds / 2).latencies;
  return pass;
}

}  // namespace

Pass timed_pass(Subject& subject, std::span<const std::unique_ptr<Player>> players,
                const PassRequest& request, bool has_batch) {
  std::latch ready(std::ssize(players));
  const auto run = [&](std::size_t thread) {
    const CpuPin pin(request.round + static_cast<int>(thread));
    ready.arrive_and_wait();
    return thread_pass(subject, *players[thread], request, has_batch);
  };
  std::vector<std::future<Pass>> others;
  for (std::size_t i = 1; i < players.size(); ++i)
    others.push_back(std::async(std::launch::async, run, i));

  Pass total = run(0);
  double rate = static_cast<double>(total.operations) / total.seconds;
  for (auto& other : others) {
    const Pass pass = other.get();
    rate += static_cast<double>(pass.operations) / pass.seconds;
    total.operations += pass.operations;
    total.cpu_seconds += pass.cpu_seconds;
    total.latencies.merge(pass.latencies);
  }
  total.seconds = static_cast<double>(total.operations) / rate;
  return total;
}

double round_trip_ns(const Subject& subject, const PassRequest& request) {
  const CpuPin pin(request.round);
  double count = 0;
  const auto start = Clock::now();
  for (; count < kLeastOperations || seconds_since(start) < request.seconds / 4; ++count)
    subject.ping();
  return seconds_since(start) * 1e9 / count;
}

Pass Growth::pass(const PassRequest& request) {
  Pass pass;
  const CpuShare share;
  const auto start = Clock::now();
  while (pass.operations == 0 || seconds_since(start) < request.seconds) {
    if (grow(request, pass)) continue;
    pass = {};
    start_keys_ = present_.keys.size() / 2;
  }
  pass.cpu_seconds = pass.seconds * share.now();
  pass.counters["start_keys"] = static_cast<double>(start_keys_);
  return pass;
}

// Returns false if it gave up growing from empty.
bool Growth::grow(const PassRequest& request, Pass& pass) {
  // Else this growth would reuse the last one's freed nodes, in the order that they were freed.
  malloc_trim(0);
  const auto subject = build_(present_.keys.subspan(0, start_keys_).views());
  const auto player =
      std::make_unique<Player>(Workload::insert, present_, exact_, present_.keys.size());
  player->seek(start_keys_);
  const CpuPin pin(request.round);  // after the build, or a store's server would inherit it
  // Every insert is stamped: one unstamped rehash would be missing from the tail.
  const Pace pace = request.mode == Mode::serial ? Pace::stamped : Pace::loop;
  const auto start = Clock::now();
  while (!player->at_end()) {
    player->play(*subject, pace, pass);
    if (start_keys_ == 0) {
      if (too_slow_to_finish(start, player->position()) && present_.keys.size() > 1) return false;
    } else if (pass.operations >= kLeastOperations && seconds_since(start) > request.seconds) {
      break;
    }
  }
  return true;
}

}  // namespace memberbench

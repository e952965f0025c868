#pragma once

// What the passes that run on several threads have in common.

#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "benchmarks/api/timed_loops.h"
#include "benchmarks/system/cpu.h"
#include "benchmarks/worker/messages.h"
#include "structures/hash.h"

namespace memberbench {

// Calls work(0) to work(count - 1) at once, on threads that take the CPUs in turn, and returns what
// they return. The first is the calling thread.
template <class Work>
auto on_threads(std::size_t count, int cpu_turn, Work work) {
  const auto run = [&](std::size_t thread) {
    const CpuPin pin(cpu_turn + static_cast<int>(thread));
    return work(thread);
  };
  std::vector<std::future<decltype(run(0))>> others;
  for (std::size_t i = 1; i < count; ++i) others.push_back(std::async(std::launch::async, run, i));
  std::vector results(1, run(0));
  for (auto& other : others) results.push_back(other.get());
  return results;
}

// Returns where in a stream a thread starts. Steps of the golden ratio keep threads far apart, so
// that none fetches lines for another.
inline std::size_t first_query(std::size_t thread, std::size_t queries) {
  return reduce(thread * 0x9e3779b97f4a7c15, queries);
}

// What the threads of a pass used together, inside the timer and outside it.
struct CpuTotal {
  void add(const CpuUse& start, const CpuUse& end) {
    cpu_seconds += end.seconds - start.seconds;
    waited |= end.waits > start.waits;
  }

  // Gives a pass whose time is known its CPU time and its CPU share.
  void charge(Pass& pass, std::size_t threads, int cpu_turn) const {
    pass.cpu_seconds = pass.seconds * cpu_seconds / wall_seconds;
    const int cpus = std::min(static_cast<int>(threads), allowed_cpus());
    pass.cpu_share = std::min(cpu_seconds / wall_seconds / cpus, 1.0);
    // A contender that waits for a server or a disk uses little CPU even on an idle machine.
    if (waited && pass.cpu_share < kLeastCpuShare) pass.cpu_share = spare_cpu_share(cpu_turn);
  }

  double wall_seconds = 0;
  double cpu_seconds = 0;
  bool waited = false;
};

// A barrier whose threads never sleep, so that they leave it together. Waking from std::barrier can
// take as long as all the work between two barriers.
class SpinBarrier {
 public:
  // Threads that share a CPU yield it at once, since the one they wait for may need it.
  explicit SpinBarrier(int threads)
      : threads_(threads), spins_before_yielding_(threads > allowed_cpus() ? 0 : 10'000) {}

  // Waits for all threads. The last to come calls `complete` before any goes on. Returns false if
  // the barrier was abandoned.
  template <class Complete>
  [[nodiscard]] bool arrive_and_wait(Complete complete) {
    const unsigned phase = phase_;
    if (++arrived_ == threads_) {
      complete();
      arrived_ = 0;
      ++phase_;
    }
    for (std::uint64_t spins = 0; phase_ == phase && !is_abandoned_; ++spins) {
      fence();  // This leaves most of the core to a sibling thread that is still being timed.
      if (spins >= spins_before_yielding_) std::this_thread::yield();
    }
    return !is_abandoned_;
  }

  [[nodiscard]] bool arrive_and_wait() {
    return arrive_and_wait([] {});
  }

  // Ends all waits, now and later. A thread calls this if it will not come.
  void abandon() { is_abandoned_ = true; }

 private:
  int threads_;
  std::uint64_t spins_before_yielding_;
  std::atomic<int> arrived_ = 0;
  std::atomic<unsigned> phase_ = 0;
  std::atomic<bool> is_abandoned_ = false;
};

}  // namespace memberbench

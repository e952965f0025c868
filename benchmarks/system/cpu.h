#pragma once

// Which CPU a thread runs on, and how much of it the thread gets.

#include <sched.h>

#include "benchmarks/system/clock.h"

namespace memberbench {

// Returns how many CPUs the calling thread may use.
int allowed_cpus();

// Keeps the calling thread on one of its allowed CPUs: the one numbered `turn`, modulo their count.
class CpuPin {
 public:
  explicit CpuPin(int turn);
  CpuPin(const CpuPin&) = delete;
  CpuPin& operator=(const CpuPin&) = delete;
  ~CpuPin();

 private:
  cpu_set_t allowed_{};
};

// What the calling thread has used so far. Reading it takes system calls, which are too slow to
// make around each chunk of a pass.
struct CpuUse {
  Clock::time_point time;
  double seconds = 0;
  long waits = 0;  // how often it gave the CPU up, to sleep or to wait for an answer

  static CpuUse now();
};

// Spins for a few time slices on the CPU of that turn, and returns the share of them that it got.
double spare_cpu_share(int turn);

}  // namespace memberbench

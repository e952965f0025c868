#include "benchmarks/system/cpu.h"

#include <sys/resource.h>

#include <algorithm>
#include <ctime>

namespace memberbench {

int allowed_cpus() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return std::max(CPU_COUNT(&allowed), 1);
}

CpuPin::CpuPin(int turn) {
  sched_getaffinity(0, sizeof allowed_, &allowed_);
  int skip = turn % allowed_cpus();
  cpu_set_t one{};
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed_) && skip-- == 0) CPU_SET(cpu, &one);
  }
  sched_setaffinity(0, sizeof one, &one);
}

CpuPin::~CpuPin() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

CpuUse CpuUse::now() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return {Clock::now(), static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9,
          usage.ru_nvcsw};
}

double spare_cpu_share(int turn) {
  constexpr double kSpinSeconds = 0.01;
  const CpuPin pin(turn);
  const CpuUse start = CpuUse::now();
  while (seconds_since(start.time) < kSpinSeconds) {
  }
  const double seconds = CpuUse::now().seconds - start.seconds;
  return std::min(seconds / seconds_since(start.time), 1.0);
}

}  // namespace memberbench

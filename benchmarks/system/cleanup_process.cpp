#include "benchmarks/system/cleanup_process.h"

#include <fmt/format.h>
#include <sys/prctl.h>

#include <csignal>

#include "benchmarks/system/posix.h"
#include "benchmarks/system/process.h"
#include "benchmarks/system/standard_streams.h"

namespace memberbench {
namespace {

void attempt(const std::function<void()>& step, const char* name) {
  try {
    step();
  } catch (const std::exception& error) {
    say(fmt::format("run_bench: could not {}: {}", name, error.what()));
  }
}

}  // namespace

CleanupProcess::CleanupProcess(const std::function<void()>& set_up,
                               const std::function<void()>& clean_up) {
  // Blocked from before the fork, so that an early signal waits for sigwait().
  sigset_t signals;
  sigset_t previous;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_BLOCK, &signals, &previous);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ != 0) {
    sigprocmask(SIG_SETMASK, &previous, nullptr);
    checked(pid_, "fork");
    setpgid(pid_, pid_);  // out of the group that the worker is killed with; both sides do it
    return;
  }
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() == parent) {
    attempt(set_up, "start a store");
    int signal = 0;
    sigwait(&signals, &signal);
  }
  // A request that was under way when its sender died must not land after the cleaning.
  if (getppid() != parent) usleep(300'000);
  constexpr unsigned kPatienceSeconds = 120;  // for a given server that no longer answers
  alarm(kPatienceSeconds);
  attempt(clean_up, "clean up");
  _exit(0);
}

CleanupProcess::~CleanupProcess() {
  kill(pid_, SIGTERM);
  wait_for(pid_);
}

}  // namespace memberbench

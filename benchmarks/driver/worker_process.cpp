#include "benchmarks/driver/worker_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "benchmarks/system/interrupt.h"
#include "benchmarks/system/process.h"
#include "benchmarks/worker/worker.h"

namespace memberbench {
namespace {

// glibc asks for huge pages only in steps of the heap that are large enough, hence the padding.
constexpr const char* kHugePageTunables = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=268435456";
constexpr const char* kSmallPageTunables = "glibc.malloc.hugetlb=0";

constexpr const char* kThisProgram = "/proc/self/exe";

// A worker is executed anew and not merely forked. A forked one would fill the driver's freed heap
// unseen, and glibc reads its tunables only as a program starts.
void prepare_worker(int socket, bool huge_pages) {
  setpgid(0, 0);  // Ctrl-C is for the driver, which saves what it has and then ends the workers
  std::signal(SIGTTOU, SIG_IGN);  // outside the foreground group, writing to a terminal may stop it
  prctl(PR_SET_THP_DISABLE, huge_pages ? 0 : 1, 0, 0, 0);
  // The user's tunables stay, for they may have decided which build of the library is loaded.
  const char* given = std::getenv("GLIBC_TUNABLES");
  const std::string tunables =
      fmt::format("{}{}{}", given == nullptr ? "" : given, given == nullptr ? "" : ":",
                  huge_pages ? kHugePageTunables : kSmallPageTunables);
  setenv("GLIBC_TUNABLES", tunables.c_str(), 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);  // a talkative contender must not spoil the table
  fcntl(socket, F_SETFD, 0);
}

std::string cause_of_death(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("it exited with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) return "it was killed, most likely for want of memory";
  return fmt::format("it crashed ({})", strsignal(WTERMSIG(status)));
}

}  // namespace

WorkerProcess::WorkerProcess(bool huge_pages, const std::vector<std::string>& wrapper) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  channel_ = Channel(Descriptor(ends[0]));
  const Descriptor far_end(ends[1]);
  // A wrapper needs the program's path. Otherwise the link serves, even if the file was replaced.
  Command command = wrapper;
  command.insert(command.end(),
                 {wrapper.empty() ? program_invocation_short_name
                                  : std::filesystem::read_symlink(kThisProgram).string(),
                  kWorkerFlag, std::to_string(far_end.get())});
  pid_ = start_process(
      command, [&] { prepare_worker(far_end.get(), huge_pages); }, SIGKILL,
      wrapper.empty() ? kThisProgram : nullptr);
}

Message WorkerProcess::exchange(const Message& request, double timeout_seconds) {
  InterruptGuard::throw_if_caught();
  channel_.send(request);
  // Counted in waits rather than by the clock, so that time spent suspended is not held against it.
  constexpr int kWaitsPerSecond = 5;
  for (double waits = 1; !channel_.wait(1000 / kWaitsPerSecond); ++waits) {
    InterruptGuard::throw_if_caught();
    if (waits >= timeout_seconds * kWaitsPerSecond) {
      throw Exclusion{
          Status::failed,
          fmt::format("it hung: no answer in {:.0f} s (--timeout allows more)", timeout_seconds)};
    }
  }
  std::optional<Message> answer = channel_.receive();
  if (!answer) throw Exclusion{Status::failed, cause_of_death(stop())};
  if (const auto* exclusion = std::get_if<Exclusion>(&*answer)) throw Exclusion(*exclusion);
  return std::move(*answer);
}

int WorkerProcess::stop() {
  if (pid_ == 0) return 0;
  kill(-pid_, SIGKILL);  // with whatever it started
  kill(pid_, SIGKILL);   // in case it has no group yet
  const int status = wait_for(std::exchange(pid_, 0));
  // A store's cleanup process outlives the worker to clean up, and holds its end of the socket
  // meanwhile.
  constexpr int kCleanUpMilliseconds = 15'000;
  while (channel_.wait(kCleanUpMilliseconds) && channel_.receive()) {
  }
  return status;
}

}  // namespace memberbench

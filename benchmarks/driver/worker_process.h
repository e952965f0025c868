#pragma once

#include <sys/types.h>

#include "benchmarks/worker/channel.h"

namespace memberbench {

// The driver's handle on one worker: this program, started afresh. Destroying it kills the worker,
// and so does the driver's death.
class WorkerProcess {
 public:
  // `wrapper` is a command to run it under, if any.
  explicit WorkerProcess(bool huge_pages, const std::vector<std::string>& wrapper = {});
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { stop(); }

  // Throws a Exclusion if the worker reports one, dies or takes too long, and Interrupted on
  // Ctrl-C.
  template <class Answer>
  Answer ask(const Message& request, double timeout_seconds) {
    return std::get<Answer>(exchange(request, timeout_seconds));
  }

 private:
  Message exchange(const Message& request, double timeout_seconds);
  int stop();

  pid_t pid_ = 0;
  Channel channel_{Descriptor()};
};

}  // namespace memberbench

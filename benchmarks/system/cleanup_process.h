#pragma once

#include <sys/types.h>

#include <functional>

namespace memberbench {

// A forked process that cleans up when this object is destroyed, or when this process ends in any
// way, SIGKILL included. Create it on the main thread, while there is no other.
//
// In a worker it inherits the socket, so the driver can tell when it has finished.
class CleanupProcess {
 public:
  // Both functions run in the cleanup process, and see this process's memory as it is now.
  CleanupProcess(const std::function<void()>& set_up, const std::function<void()>& clean_up);
  CleanupProcess(const CleanupProcess&) = delete;
  CleanupProcess& operator=(const CleanupProcess&) = delete;
  ~CleanupProcess();

 private:
  pid_t pid_;
};

}  // namespace memberbench

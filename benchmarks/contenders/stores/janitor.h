#pragma once

#include <sys/types.h>

#include <functional>

namespace memberbench::stores {

// A forked process that cleans up when this object is destroyed, or when this process ends in any
// way, SIGKILL included. Create it on the main thread, while there is no other.
//
// It inherits a worker's socket, so the parent can tell when it has finished.
class Janitor {
 public:
  // Both functions run in the janitor, and see this process's memory as it is now.
  Janitor(const std::function<void()>& set_up, const std::function<void()>& clean_up);
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;
  ~Janitor();

 private:
  pid_t pid_;
};

}  // namespace memberbench::stores

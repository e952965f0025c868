#pragma once

#include "benchmarks/system/cleanup_process.h"
#include "benchmarks/system/temporary_folder.h"

namespace memberbench {

// A temporary folder for files that hold a user's keys. Only its owner can enter it, and it is
// removed even if this process is killed. It throws std::system_error if it cannot be made.
class GuardedFolder : public TemporaryFolder {
  CleanupProcess cleanup_{[] {}, [this] { std::filesystem::remove_all(path); }};
};

}  // namespace memberbench

#pragma once

#include <cstdlib>
#include <filesystem>

#include "benchmarks/system/posix.h"

namespace memberbench {

// A new folder that is removed, with all that it holds, when this object is destroyed.
struct TemporaryFolder {
  TemporaryFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "memberbench-XXXXXX";
    checked(mkdtemp(pattern.data()) == nullptr ? -1 : 0, "making a temporary folder");
    path = pattern;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::filesystem::path path;
};

}  // namespace memberbench

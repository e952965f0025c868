#pragma once

#include <fstream>
#include <string>

#include "benchmarks/system/temporary_folder.h"

namespace memberbench::test {

struct Scratch : TemporaryFolder {
  // Returns the new file's path.
  std::string write(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << bytes;
    return path / name;
  }
};

}  // namespace memberbench::test

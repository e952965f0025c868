#pragma once

#include <set>
#include <string>
#include <vector>

#include "benchmarks/results/model.h"
#include "benchmarks/system/temporary_folder.h"

namespace memberbench {

// Another run_bench, perhaps of an older commit, driven through its command line. Its members
// throw InputError if the program does not do as it is told, and Interrupted on Ctrl-C.
class BuildUnderTest {
 public:
  explicit BuildUnderTest(const std::string& program);

  // Returns the contenders that it lists.
  std::set<std::string> names() const;
  Run run(std::vector<std::string> arguments) const;

 private:
  // Returns what it printed.
  std::string call(std::vector<std::string> arguments) const;

  std::string program_;
  TemporaryFolder folder_;
};

}  // namespace memberbench

#include "benchmarks/cli/build_under_test.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>

#include <cstring>
#include <sstream>

#include "benchmarks/cli/commands.h"
#include "benchmarks/results/json.h"
#include "benchmarks/system/interrupt.h"
#include "benchmarks/system/process.h"
#include "benchmarks/system/system_files.h"
#include "datasets/input_error.h"

namespace memberbench {

namespace fs = std::filesystem;

BuildUnderTest::BuildUnderTest(const std::string& program) : program_(fs::absolute(program)) {
  if (!fs::is_regular_file(program_) || access(program_.c_str(), X_OK) != 0) {
    throw InputError(
        fmt::format("{} is not a program; pair takes two builds of run_bench", program));
  }
}

std::string BuildUnderTest::call(std::vector<std::string> arguments) const {
  const fs::path log = folder_.path / "log";
  arguments.insert(arguments.begin(), program_);
  const int status = wait_for(start_process(arguments, [&] {
    unsetenv("MEMBERBENCH_PATHS_TO");
    redirect_output(creat(log.c_str(), S_IRUSR | S_IWUSR));
  }));
  InterruptGuard::throw_if_caught();

  std::string text = read_file(log);
  // A contender's failure is in the result, for the comparison to report.
  if (WIFEXITED(status) && WEXITSTATUS(status) <= kExitFailure) return text;
  text.resize(text.find_last_not_of('\n') + 1);
  throw InputError(fmt::format(
      "{}: {}", program_,
      WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : text.substr(text.rfind('\n') + 1)));
}

std::set<std::string> BuildUnderTest::names() const {
  std::set<std::string> names;
  std::istringstream lines(call({"list"}));
  for (std::string line; std::getline(lines, line);) names.insert(line.substr(0, line.find(' ')));
  return names;
}

Run BuildUnderTest::run(std::vector<std::string> arguments) const {
  const fs::path result = folder_.path / "result.json";
  fs::remove(result);
  arguments.insert(arguments.end(), {"--out", result});
  call(arguments);
  if (!fs::exists(result))
    throw InputError(fmt::format("{} did not write one result; give one size", program_));
  return read_result(result);
}

}  // namespace memberbench

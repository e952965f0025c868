#include "memberbench/cli/build_under_test.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "memberbench/cli/commands.h"
#include "memberbench/datasets/input_error.h"
#include "memberbench/harness/interrupt.h"
#include "memberbench/harness/posix.h"
#include "memberbench/results/json.h"

namespace memberbench {

namespace fs = std::filesystem;

BuildUnderTest::BuildUnderTest(const std::string& program) : program_(fs::absolute(program)) {
  if (!fs::is_regular_file(program_) || access(program_.c_str(), X_OK) != 0) {
    throw InputError(
        fmt::format("{} is not a program; pair takes two builds of run_bench", program));
  }
  std::string pattern = fs::temp_directory_path() / "memberbench-XXXXXX";
  checked(mkdtemp(pattern.data()) == nullptr ? -1 : 0, "making a temporary folder");
  folder_ = pattern;
}

BuildUnderTest::~BuildUnderTest() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string BuildUnderTest::call(std::vector<std::string> arguments) const {
  const fs::path log = folder_ / "log";
  arguments.insert(arguments.begin(), program_);
  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    unsetenv("MEMBERBENCH_PATHS_TO");
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(creat(log.c_str(), S_IRUSR | S_IWUSR), STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    execv(program_.c_str(), c_strings(arguments).data());
    std::perror("it could not be started");
    _exit(127);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  InterruptGuard::throw_if_caught();

  std::ostringstream stream;
  stream << std::ifstream(log).rdbuf();
  std::string text = stream.str();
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
  const fs::path result = folder_ / "result.json";
  fs::remove(result);
  arguments.insert(arguments.end(), {"--out", result});
  call(arguments);
  if (!fs::exists(result))
    throw InputError(fmt::format("{} did not write one result; give one size", program_));
  return read_result(result);
}

}  // namespace memberbench

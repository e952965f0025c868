#include <fmt/core.h>

#include <cstring>

#include "memberbench/cli/commands.h"
#include "memberbench/datasets/input_error.h"
#include "memberbench/harness/library_files.h"
#include "memberbench/harness/posix.h"

namespace memberbench {

int report_command(std::vector<std::string> arguments) {
  const std::string script = library_folder() / "drawing/plot.py";
  arguments.insert(arguments.begin(), script);
  execv(script.c_str(), c_strings(arguments).data());
  throw InputError(
      fmt::format("cannot run {} with /usr/bin/python3: {}", script, std::strerror(errno)));
}

}  // namespace memberbench

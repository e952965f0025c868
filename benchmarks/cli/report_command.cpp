#include <dlfcn.h>
#include <fmt/core.h>

#include <cstring>
#include <filesystem>

#include "memberbench/cli/commands.h"
#include "memberbench/datasets/input_error.h"
#include "memberbench/harness/posix.h"

namespace memberbench {

int report_command(std::vector<std::string> arguments) {
  // The scripts lie beside this library, wherever it was installed and whichever program uses it.
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&report_command), &library);
  std::filesystem::path folder = std::filesystem::canonical(library.dli_fname).parent_path();
  if (folder.parent_path().filename() == "glibc-hwcaps")
    folder = folder.parent_path().parent_path();
  const std::string script = folder / "drawing/plot.py";
  arguments.insert(arguments.begin(), script);
  execv(script.c_str(), c_strings(arguments).data());
  throw InputError(
      fmt::format("cannot run {} with /usr/bin/python3: {}", script, std::strerror(errno)));
}

}  // namespace memberbench

#include "memberbench/cli/cli.h"

#include <fmt/core.h>

#include <algorithm>

#include "memberbench/cli/commands.h"
#include "memberbench/datasets/input_error.h"
#include "memberbench/harness/context.h"
#include "memberbench/harness/standard_streams.h"
#include "memberbench/harness/worker.h"
#include "memberbench/results/text.h"

namespace memberbench {
namespace {

int report(const char* message, int status) {
  say("run_bench: " + printable(message));
  return status;
}

Contenders with_builtin(const Contenders& extra) {
  Contenders all = builtin_contenders();
  for (const Contender& contender : extra) {
    if (std::ranges::count(all, contender.name, &Contender::name) > 0) {
      throw InputError(fmt::format("two contenders are named '{}'", contender.name));
    }
    // At the end of its family, so that tables stay grouped.
    const auto last =
        std::ranges::find(all.rbegin(), all.rend(), contender.family, &Contender::family);
    all.insert(last == all.rend() ? all.end() : last.base(), contender);
  }
  return all;
}

}  // namespace

int run_cli(int argc, char** argv, const Contenders& extra, const char* commit) {
  set_program_commit(commit);
  prepare_standard_streams();
  try {
    const Contenders contenders = with_builtin(extra);
    if (argc == 3 && std::string_view(argv[1]) == kWorkerFlag)
      serve(contenders, std::stoi(argv[2]));
    const int status = dispatch(argc, argv, contenders);
    check_output();
    return status;
  } catch (const InputError& error) {
    return report(error.what(), kExitBadInput);
  } catch (const std::bad_alloc&) {
    return report("out of memory", kExitFailure);
  } catch (const std::exception& error) {
    return report(error.what(), kExitFailure);
  }
}

}  // namespace memberbench

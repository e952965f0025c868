

#include "benchmarks/api/run_cli.h"

#include "benchmarks/cli/commands.h"
#include "benchmarks/results/output/text.h"
#include "benchmarks/system/standard_streams.h"
#include "benchmarks/worker/worker.h"
#include "datasets/input_error.h"

namespace memberbench {
namespace {

int report(const char* message, int status) {
  say("run_bench: " + printable(message));
  return status;
}

}  // namespace

int run_cli(int argc, char** argv, const Contenders& extra, Program program) {
  prepare_standard_streams();
  try {
    Catalog catalog(builtin_listings(), extra);
    if (argc == 3 && std::string_view(argv[1]) == kWorkerFlag) serve(catalog, std::stoi(argv[2]));
    const int status = dispatch(argc, argv, extra, catalog, program);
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

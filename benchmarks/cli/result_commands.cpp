// The commands that read result files.

#include <fmt/format.h>

#include <cstring>

#include "benchmarks/cli/commands.h"
#include "benchmarks/cli/quantities.h"
#include "benchmarks/results/analysis/advice.h"
#include "benchmarks/results/analysis/comparison.h"
#include "benchmarks/results/json.h"
#include "benchmarks/results/output/export.h"
#include "benchmarks/system/standard_streams.h"
#include "benchmarks/system/system_files.h"
#include "benchmarks/system/temporary_folder.h"
#include "datasets/input_error.h"

namespace memberbench {

int recommend_command(const RecommendArguments& arguments) {
  Limits limits = arguments.limits;
  if (!arguments.max_memory.empty()) limits.max_memory = parse_byte_size(arguments.max_memory);
  if (!arguments.max_p99.empty()) limits.max_p99_ns = parse_nanoseconds(arguments.max_p99);
  print(recommendation(read_result(arguments.results), limits));
  return 0;
}

int compare_command(const CompareArguments& arguments) {
  const Run base = read_result(arguments.base);
  const Run next = read_result(arguments.next);
  Comparison comparison = compare_costs(base, next);
  if (!arguments.no_time) compare_times(base, next, arguments.threshold, comparison);
  return deliver(comparison, arguments);
}

int deliver(const Comparison& comparison, const CompareArguments& arguments) {
  print(arguments.format == "markdown" ? comparison.markdown() : comparison.text());
  return comparison.any_worse() ? kExitFailure : 0;
}

int export_command(const std::string& results, const std::string& format) {
  print(exported(read_result(results), format));
  return 0;
}

int report_command(std::vector<std::string> arguments) {
  const std::string script = library_folder() / "drawing/plot.py";
  arguments.insert(arguments.begin(), script);
  execv(script.c_str(), c_strings(arguments).data());
  throw InputError(
      fmt::format("cannot run {} with /usr/bin/python3: {}", script, std::strerror(errno)));
}

int gate_command(const GateArguments& arguments, const Catalog& catalog, const Program& program) {
  const auto baseline = arguments.refresh ? Run{} : read_result(arguments.baseline);
  const TemporaryFolder folder;
  BenchArguments run = arguments.run;
  if (run.dataset.sizes.empty() && run.dataset.file.path.empty()) run.dataset.sizes = {"100k"};
  run.output.file = arguments.refresh ? arguments.baseline : (folder.path / "new.json").string();
  const int status = bench_command(run, catalog, program);
  if (arguments.refresh || status > kExitFailure) return status;
  return deliver(compare_costs(baseline, read_result(run.output.file)), {});
}

}  // namespace memberbench

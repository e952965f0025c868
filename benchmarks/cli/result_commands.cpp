// The commands that read result files.

#include <fmt/core.h>

#include "memberbench/cli/commands.h"
#include "memberbench/cli/quantities.h"
#include "memberbench/harness/standard_streams.h"
#include "memberbench/results/advice.h"
#include "memberbench/results/compare_costs.h"
#include "memberbench/results/export.h"
#include "memberbench/results/json.h"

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

}  // namespace memberbench

#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "benchmarks/cli/build_under_test.h"
#include "benchmarks/cli/commands.h"
#include "benchmarks/results/analysis/comparison.h"
#include "benchmarks/system/clock.h"
#include "benchmarks/system/interrupt.h"
#include "benchmarks/system/standard_streams.h"
#include "datasets/input_error.h"

namespace memberbench {
namespace {

using Names = std::vector<std::string>;

struct Selection {
  Names structures;
  Names workloads;
  Names modes;
};

Selection covering(const std::vector<RowId>& rows) {
  const auto column = [&](std::string RowId::*field) {
    std::set<std::string> names;
    for (const RowId& row : rows) names.insert(row.*field);
    return Names(names.begin(), names.end());
  };
  return {column(&RowId::structure), column(&RowId::workload), column(&RowId::mode)};
}

// A contender that only the other build has is news for the comparison, not an error.
Names less_unknown(Names structures, const std::set<std::string>& own,
                   const std::set<std::string>& others) {
  std::erase_if(structures, [&](const std::string& structure) {
    const Names tiers = absl::StrSplit(structure, '+');
    return std::ranges::any_of(tiers, [&](const std::string& tier) {
      const std::string name = tier.substr(0, tier.find(':'));
      return others.contains(name) && !own.contains(name);
    });
  });
  if (structures.empty()) throw InputError("the builds have none of these structures in common");
  return structures;
}

class Pairing {
 public:
  explicit Pairing(const PairArguments& arguments)
      : arguments_(arguments), base_(arguments.programs.base), next_(arguments.programs.next) {}

  Comparison compare() {
    const auto start = Clock::now();
    const auto base_names = base_.names();
    const auto next_names = next_.names();
    const Names& asked = arguments_.structures;
    const Names& workloads = arguments_.workloads;
    const Names& modes = arguments_.modes;
    Run before = run(base_, {less_unknown(asked, base_names, next_names), workloads, modes});
    Run after = run(next_, {less_unknown(asked, next_names, base_names), workloads, modes});
    Comparison comparison = compare_costs(before, after);
    PairedTimes times(arguments_.programs.threshold);
    times.add(before, after);

    int pairs = 1;
    for (; !times.undecided().empty() && seconds_since(start) < arguments_.seconds; ++pairs) {
      say(fmt::format("pair {}: {} rows undecided", pairs + 1, times.undecided().size()));
      const Selection undecided = covering(times.undecided());
      // The builds take turns to go first, so that a steady drift cancels.
      if (pairs % 2 == 0) before = run(base_, undecided);
      after = run(next_, undecided);
      if (pairs % 2 == 1) before = run(base_, undecided);
      if (after.any_failed()) {  // a fault need not show in every run
        comparison = compare_costs(before, after);
        break;
      }
      times.add(before, after);
    }
    std::ranges::copy(times.findings(), std::back_inserter(comparison.findings));
    comparison.notes.push_back(fmt::format(
        "Times are from up to {} pairs of runs, in {:.0f} s.{}", pairs, seconds_since(start),
        times.undecided().empty() ? "" : " --seconds allows more."));
    return comparison;
  }

 private:
  Run run(const BuildUnderTest& build, const Selection& selection) const {
    const auto list = [](const Names& names) { return fmt::to_string(fmt::join(names, ",")); };
    Names options = arguments_.passed_on;
    options.insert(options.end(), {"--structures", list(selection.structures), "--workloads",
                                   list(selection.workloads), "--modes", list(selection.modes),
                                   "--repetitions", "9", "--pass-seconds", "0.002"});
    return build.run(options);
  }

  const PairArguments& arguments_;
  BuildUnderTest base_;
  BuildUnderTest next_;
};

}  // namespace

int pair_command(const PairArguments& arguments) {
  const InterruptGuard guard;
  try {
    return deliver(Pairing(arguments).compare(), arguments.programs);
  } catch (const Interrupted&) {
    return 128 + InterruptGuard::caught();
  }
}

}  // namespace memberbench

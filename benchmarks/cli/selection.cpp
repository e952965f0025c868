#include "memberbench/cli/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "memberbench/cli/quantities.h"
#include "memberbench/datasets/input_error.h"
#include "memberbench/harness/callgrind.h"

namespace memberbench {
namespace {

bool in_group(const Contender& contender, std::string_view group) {
  if (group == "all") return true;
  if (group == "default") return contender.by_default;
  if (contender.is_store) return group == "stores";
  return group == "memory" || (group == "filters" && !contender.exact);
}

template <class Enum, std::size_t kCount>
std::vector<Enum> select(const std::vector<std::string>& wanted,
                         const std::array<std::string_view, kCount>& names, std::string_view what) {
  std::set<Enum> chosen;
  for (const std::string& name : wanted) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end() && name != "all") {
      throw InputError(
          fmt::format("unknown {} '{}'; choose from {}", what, name, fmt::join(names, ", ")));
    }
    for (std::size_t i = 0; i < kCount; ++i) {
      if (name == "all" || name == names[i]) chosen.insert(static_cast<Enum>(i));
    }
  }
  return {chosen.begin(), chosen.end()};
}

std::vector<Workload> select_workloads(const BenchArguments& arguments) {
  std::vector<std::string> names = arguments.workloads;
  if (names.empty()) names = {"hit", "miss", "mixed"};
  if (!arguments.queries_file.empty()) names.emplace_back("replay");
  auto workloads = select<Workload>(names, kWorkloadNames, "workload");
  if (arguments.queries_file.empty()) {
    if (std::ranges::count(names, "replay") > 0)
      throw InputError("the replay workload needs --queries FILE");
    std::erase(workloads, Workload::replay);
  }
  return workloads;
}

}  // namespace

Contenders select_contenders(const std::vector<std::string>& names, const Contenders& all) {
  Contenders chosen;
  const auto add = [&](const Contender& contender) {
    if (std::ranges::count(chosen, contender.name, &Contender::name) == 0)
      chosen.push_back(contender.loaded());
  };
  for (const Contender& contender : all) {
    for (const std::string& name : names) {
      if (name == contender.name || in_group(contender, name)) add(contender);
    }
  }
  for (const std::string& name : names) {
    const auto is_member = [&](const Contender& contender) { return in_group(contender, name); };
    if (std::ranges::none_of(all, is_member)) add(find_contender(all, name));
  }
  if (std::ranges::none_of(chosen, &Contender::available)) {
    throw InputError(chosen.empty() ? "no structure is named"
                                    : fmt::format("{}: {}", chosen[0].name, chosen[0].missing));
  }
  return chosen;
}

Plan make_plan(const BenchArguments& arguments, const Contenders& all) {
  const std::set<int> threads(arguments.threads.begin(), arguments.threads.end());
  Plan plan{.contenders = select_contenders(arguments.structures, all),
            .reference = find_contender(all, "absl_flat_hash_set"),
            .workloads = select_workloads(arguments),
            .modes = select<Mode>(arguments.modes, kModeNames, "mode"),
            .threads = {threads.begin(), threads.end()},
            .settings = arguments.settings,
            .huge_pages = arguments.huge_pages == "on",
            .count_instructions = arguments.instructions,
            .timeout_seconds = arguments.timeout_seconds};
  if (plan.count_instructions) check_can_count();
  if (!arguments.memory_limit.empty()) plan.memory_limit = parse_byte_size(arguments.memory_limit);

  std::string first_obstacle;
  for (const Contender& contender : plan.contenders) {
    for (const Task& task : all_tasks(plan)) {
      const auto reason = obstacle(contender, task);
      if (!reason) return plan;
      if (first_obstacle.empty())
        first_obstacle = fmt::format("{}: {}", task.row(contender).name(), *reason);
    }
  }
  throw InputError(fmt::format("there is nothing to time ({})", first_obstacle));
}

}  // namespace memberbench

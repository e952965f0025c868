#include "benchmarks/driver/plan.h"

namespace memberbench {

RowId Task::row(const Contender& contender) const {
  return {contender.name, std::string(name(workload)), std::string(name(mode)), threads};
}

std::vector<Task> all_tasks(const Plan& plan) {
  std::vector<Task> tasks;
  for (const Workload workload : plan.workloads) {
    for (const int threads : plan.threads) {
      for (const Mode mode : plan.modes) tasks.push_back({workload, mode, threads});
    }
  }
  return tasks;
}

std::optional<std::string_view> obstacle(const Contender& contender, const Task& task) {
  if (task.workload == Workload::prefix && !contender.can("prefix"))
    return "it has no prefix search";
  if (mutates(task.workload) && !contender.can("insert")) return "it has no insert";
  if (erases(task.workload) && !contender.can("erase")) return "it has no erase";
  if (task.mode == Mode::batch && !is_lookup(task.workload)) return "batch mode is for lookups";
  if (task.mode == Mode::batch && !contender.can("batch")) return "it has no batch lookup";
  if (task.threads == 1) return std::nullopt;
  if (task.workload == Workload::signup) {
    if (!contender.can("writers")) return "it does not allow concurrent writes";
    return std::nullopt;
  }
  if (mutates(task.workload)) return "only signup writes from several threads";
  if (!contender.can("threads")) return "it does not allow concurrent reads";
  return std::nullopt;
}

}  // namespace memberbench

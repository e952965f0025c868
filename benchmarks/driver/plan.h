#pragma once

#include <optional>
#include <vector>

#include "benchmarks/worker/messages.h"

namespace memberbench {

// What the user asked to have measured.
struct Plan {
  std::vector<ConfiguredContender> contenders;
  std::optional<ConfiguredContender> reference;  // for comparing rows of different waves
  std::vector<Workload> workloads;
  std::vector<Mode> modes;
  std::vector<int> threads{1};
  Settings settings;  // a pass_seconds of 0 is chosen by the size of the dataset
  bool huge_pages = true;
  bool count_instructions = false;
  std::optional<double> timeout_seconds;
  std::optional<std::uint64_t> memory_limit;
  const KeyList* replay = nullptr;
  Servers servers;
  const char* commit = "";
};

// One combination to time.
struct Task {
  Workload workload = Workload::mixed;
  Mode mode = Mode::loop;
  int threads = 1;

  RowId row(const Contender& contender) const;
};

// Returns every combination in the plan.
std::vector<Task> all_tasks(const Plan& plan);

// Returns why the contender cannot do the task, or nothing if it can.
std::optional<std::string_view> obstacle(const Contender& contender, const Task& task);

// Runs the plan on the dataset. This program must pass kWorkerFlag on to serve(). If an
// InterruptGuard catches a signal, the result is what was measured until then, marked as partial.
Run measure(const Plan& plan, KeySet keys);

}  // namespace memberbench

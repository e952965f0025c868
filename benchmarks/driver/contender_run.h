#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "benchmarks/driver/plan.h"
#include "benchmarks/driver/waves.h"
#include "benchmarks/driver/worker_process.h"
#include "benchmarks/system/guarded_folder.h"

namespace memberbench {

// What all contenders of a run have in common.
struct RunSetup {
  SharedData data;
  std::size_t keys = 0;
  std::size_t key_bytes = 0;
  Settings settings;
  bool huge_pages = true;
  std::uint64_t cache_bytes = 8 << 20;  // the largest cache, or this if the system does not say
  double step_timeout = 0;              // for work that goes through all keys
  double pass_timeout = 0;
  std::uint64_t memory_budget = 0;  // for all workers together
  Servers servers;
};

// One contender's part in a run, as the driver sees it. Whatever goes wrong in its worker ends in
// its `result`; from then on it is not active, and its steps do nothing.
class ContenderRun {
 public:
  struct TimedRow {
    Task task;
    Row row;
  };

  ContenderRun(const ConfiguredContender& contender, const std::vector<Task>& tasks,
               const RunSetup& setup);

  // Builds from a sample of the keys, to learn what the real build will need.
  void estimate();
  // Starts its worker, which builds the structure.
  void build();
  // Checks its answers, and measures its false positives.
  void check();
  // Times one pass. `cold` means that other work has used the caches since its last pass.
  std::optional<Pass> pass(const Task& task, int cpu_turn, bool cold);
  // Measures its file, and the time to open that. The workers of its wave hold `resident` bytes.
  void save_and_open(std::uint64_t resident);
  void check_after_churn();
  void check_after_signup();
  // Counts the instructions of its timed lookups, in a worker of their own.
  void count_instructions();
  // Destroys the structure, and keeps the worker.
  void release();
  void stop_worker();
  // Marks it as skipped or failed.
  void drop(const Exclusion& exclusion);

  bool is_active() const { return result.status == Status::ok; }
  bool is_probe() const { return is_probe_; }
  bool can_save() const { return can_save_; }
  ExpectedCost cost() const { return cost_; }
  double expected_seconds(const Task& task, bool cold) const;

  StructureResult result;
  std::vector<TimedRow> rows;

 private:
  template <class Step>
  void attempt(Step step);
  BuildRequest build_request(std::size_t stride) const;
  double refill_seconds() const;
  double pass_seconds() const;
  void judge(const Check& check) const;
  SaveOutcome save_in_new_folder();

  const RunSetup& setup_;
  const Placement& placement_;
  bool is_probe_;
  bool can_save_;
  ExpectedCost cost_;
  // The worker must end before its folder is removed, or it might write another file there.
  std::optional<GuardedFolder> folder_;
  std::unique_ptr<WorkerProcess> worker_;
};

}  // namespace memberbench

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "memberbench/harness/plan.h"
#include "memberbench/harness/waves.h"
#include "memberbench/harness/worker_process.h"

namespace memberbench {

// What all entrants of a run have in common.
struct Course {
  SharedData data;
  std::size_t keys = 0;
  std::size_t key_bytes = 0;
  Settings settings;
  bool huge_pages = true;
  std::uint64_t cache_bytes = 0;
  double step_timeout = 0;  // for work that goes through all keys
  double pass_timeout = 0;
};

// One contender's part in a run, as the parent sees it. Whatever goes wrong in its worker ends in
// its `result`; from then on it is out, and its steps do nothing.
class Entrant {
 public:
  struct Event {
    Task task;
    Row row;
  };

  Entrant(const Contender& contender, const std::vector<Task>& tasks, const Course& course);

  // Builds from a sample of the keys, to learn what the real build will need.
  void estimate();
  void build();
  void check();
  std::optional<Pass> pass(const Task& task, int cpu_turn, bool cold);
  void check_after_churn();
  // Of its timed lookups, in a worker of their own.
  void count_instructions();
  // Destroys the structure, and keeps the worker.
  void release();
  void retire() { worker_.reset(); }
  void drop(const Dropout& dropout);

  bool is_in() const { return result.status == Status::ok; }
  Footprint footprint() const { return footprint_; }
  double expected_build_seconds() const { return expected_build_seconds_; }
  double expected_seconds(const Task& task, bool cold) const;

  StructureResult result;
  std::vector<Event> events;

 private:
  template <class Step>
  void attempt(Step step);
  BuildRequest build_request(std::size_t stride) const;
  double refill_seconds() const;
  double pass_seconds() const;
  void judge(const Check& check) const;

  const Course& course_;
  bool is_store_;
  Footprint footprint_;
  std::uint64_t expected_bytes_ = 0;
  double expected_build_seconds_ = 0;
  std::unique_ptr<WorkerProcess> worker_;
};

}  // namespace memberbench

#pragma once

#include <vector>

#include "benchmarks/driver/contender_run.h"
#include "benchmarks/driver/progress.h"
#include "datasets/random.h"

namespace memberbench {

// Runs one wave. It builds and checks its contenders, then times them in shuffled rounds, one at a
// time. Workloads that change a structure come after those that only read it, each in rounds of its
// own. The structures are saved in between, while they are still as they were built.
class WaveRunner {
 public:
  // `reference` is null, or one of the contenders.
  WaveRunner(std::vector<ContenderRun*> contenders, const ContenderRun* reference,
             const Settings& settings);

  double expected_seconds() const;
  void run(Progress& progress);

 private:
  struct ScheduledPass {
    ContenderRun* contender;
    ContenderRun::TimedRow* timed;
    bool cold;  // whether the pass before it used other memory
  };

  std::vector<ScheduledPass> schedule(Workload phase, Random& random) const;
  void run_rounds(Workload phase, Progress& progress);
  void save_and_open(Progress& progress);
  std::optional<Pass> undisturbed_pass(const ScheduledPass& scheduled, int round);
  void record(const std::vector<ScheduledPass>& order,
              std::vector<std::optional<Sample>> samples) const;

  std::vector<ContenderRun*> contenders_;
  const ContenderRun* reference_;
  int repetitions_;
  Random random_;
  double seconds_for_repeats_ = 0;
};

}  // namespace memberbench

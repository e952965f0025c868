#pragma once

#include <vector>

#include "memberbench/datasets/random.h"
#include "memberbench/harness/entrant.h"
#include "memberbench/harness/progress.h"

namespace memberbench {

// One wave: builds and checks its entrants, then times them in shuffled rounds, one at a time.
// Workloads that change a structure come after those that only read it, each in rounds of its own.
class Race {
 public:
  // `reference` is null, or one of the entrants.
  Race(std::vector<Entrant*> entrants, const Entrant* reference, const Settings& settings);

  double expected_seconds() const;
  void run(Progress& progress);

 private:
  struct Turn {
    Entrant* entrant;
    Entrant::Event* event;
    bool cold;  // whether the turn before it used other memory
  };

  std::vector<Turn> turns(Workload phase, Random& random) const;
  void run_rounds(Workload phase, Progress& progress);
  std::optional<Pass> undisturbed_pass(const Turn& turn, int round);
  void record(const std::vector<Turn>& order, std::vector<std::optional<Sample>> samples) const;

  std::vector<Entrant*> entrants_;
  const Entrant* reference_;
  int repetitions_;
  Random random_;
  double seconds_for_repeats_ = 0;
};

}  // namespace memberbench

// The statistics of the gate, on made-up times with seeded noise.

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "benchmarks/results/analysis/compare_times.h"

namespace memberbench::test {
namespace {

class Machine {
 public:
  // Eight structures. Each process has luck of its own, and one pass in ten meets a hiccup.
  Run run(double drift, double first_slower_by = 1) {
    Run run;
    for (int structure = 0; structure < 8; ++structure) {
      Row& row = run.rows.emplace_back(Row{.id = {std::to_string(structure), "mixed", "loop"}});
      const double time = 50 * drift * noise(0.04) * (structure == 0 ? first_slower_by : 1);
      for (int round = 0; round < 9; ++round)
        row.samples.push_back({.real_time = time * noise(0.05) * (random_() % 10 == 0 ? 2 : 1)});
    }
    return run;
  }

  double noise(double spread) { return std::lognormal_distribution(0.0, spread)(random_); }

 private:
  std::mt19937_64 random_{1};
};

Comparison compared(const Run& base, const Run& next) {
  Comparison comparison;
  compare_times(base, next, kDefaultThreshold, comparison);
  return comparison;
}

Comparison paired(Machine& machine, double slower_by) {
  PairedTimes times(kDefaultThreshold);
  for (int pairs = 0; pairs == 0 || (pairs < 40 && !times.undecided().empty()); ++pairs) {
    const double drift = machine.noise(0.4);
    const Run base = machine.run(drift);
    times.add(base, machine.run(drift, slower_by));
  }
  return {times.findings()};
}

TEST(TrimmedMean, MatchesAWorkedExample) {
  // Trimmed: 3 to 8. Winsorised: 3 3 3 4 5 6 7 8 8 8, whose squares about 5.5 sum to 42.5.
  const auto mean = TrimmedMean::of({1, 2, 3, 4, 5, 6, 7, 8, 9, 1000});
  EXPECT_DOUBLE_EQ(mean.value, 5.5);
  EXPECT_DOUBLE_EQ(mean.variance, 42.5 / 30);
  EXPECT_NEAR(mean.interval(0.05).high, 5.5 + 2.5706 * std::sqrt(42.5 / 30), 1e-3);
  EXPECT_NEAR(mean.minus(mean).freedom, 10, 1e-9);
  EXPECT_EQ(TrimmedMean::of({1, 2}).interval(0.05).high, INFINITY);
}

TEST(TwoFiles, DriftRaisesNoAlarmAndHidesNoLargeChange) {
  Machine machine;
  int alarms = 0;
  int caught = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const auto base = machine.run(1);
    alarms += compared(base, machine.run(machine.noise(0.4))).any_worse();
    caught += compared(base, machine.run(1.1, 3)).findings[0].verdict == Verdict::worse;
  }
  EXPECT_LE(alarms, 2);
  EXPECT_GE(caught, 170);  // several hiccups in one row leave it inconclusive
}

TEST(TwoFiles, FromDifferentMachinesAreNotJudged) {
  Machine machine;
  auto next = machine.run(1, 5);
  EXPECT_TRUE(compared(machine.run(1), next).any_worse());
  next.context.cpu = "another";
  EXPECT_EQ(compared(machine.run(1), next).findings[0].verdict, Verdict::inconclusive);
}

TEST(Pairs, TellFifteenPercentFromNothing) {
  Machine machine;
  int alarms = 0;
  int slower = 0;
  int faster = 0;
  for (int trial = 0; trial < 100; ++trial) {
    alarms += paired(machine, 1).any_worse();
    slower += paired(machine, 1.15).findings[0].verdict == Verdict::worse;
    faster += paired(machine, 1 / 1.15).findings[0].verdict == Verdict::better;
  }
  EXPECT_LE(alarms, 2);
  EXPECT_GE(slower, 97);
  EXPECT_GE(faster, 97);
}

}  // namespace
}  // namespace memberbench::test

#include "benchmarks/driver/round.h"

#include <benchmark/benchmark.h>

#include "benchmarks/system/posix.h"

// Google Benchmark's own repetitions are one global shuffle rather than rounds, and one skipped
// repetition among good ones aborts it. So each round is a run of its own, of one repetition.

namespace memberbench {
namespace {

class Collector : public benchmark::BenchmarkReporter {
 public:
  explicit Collector(const std::vector<std::optional<Pass>>& passes)
      : samples(passes.size()), passes_(passes) {}

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const std::optional<Pass>& pass = passes_.at(run.family_index);
      if (!pass) continue;
      samples.at(run.family_index) = {
          .real_time = run.GetAdjustedRealTime(),
          // The library's own figure would be the time of this process, which only waits.
          .cpu_time = pass->cpu_seconds * 1e9 / static_cast<double>(run.iterations),
          .cpu_share = pass->cpu_share,
          .iterations = static_cast<std::uint64_t>(run.iterations),
          .latencies = pass->latencies,
          .counters = pass->counters};
    }
  }

  std::vector<std::optional<Sample>> samples;

 private:
  const std::vector<std::optional<Pass>>& passes_;
};

// The library takes defaults from BENCHMARK_* variables, which are meant for other programs.
void override_environment() {
  const std::vector<std::string> flags{"run_bench",
                                       "--benchmark_filter=all",
                                       "--benchmark_list_tests=false",
                                       "--benchmark_enable_random_interleaving=false",
                                       "--benchmark_min_warmup_time=0",
                                       "--benchmark_out="};
  std::vector<char*> arguments = c_strings(flags);
  int count = static_cast<int>(flags.size());
  benchmark::Initialize(&count, arguments.data());
}

}  // namespace

std::vector<std::optional<Sample>> run_round(
    std::size_t count, const std::function<std::optional<Pass>(std::size_t)>& run_pass) {
  override_environment();
  std::vector<std::optional<Pass>> passes(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto body = [&, i](benchmark::State& state) {
      const std::optional<Pass>& pass = passes[i] = run_pass(i);
      if (!pass) return state.SkipWithError("the contender is out");
      while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(pass->operations))) {
        state.SetIterationTime(pass->seconds);
      }
    };
    benchmark::RegisterBenchmark("pass", body)
        ->UseManualTime()
        ->Iterations(1)
        ->Repetitions(1)
        ->Unit(benchmark::kNanosecond);
  }
  Collector collector(passes);
  if (count > 0) benchmark::RunSpecifiedBenchmarks(&collector);
  benchmark::ClearRegisteredBenchmarks();
  return std::move(collector.samples);
}

}  // namespace memberbench

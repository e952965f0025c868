#include <gtest/gtest.h>

#include <numeric>
#include <regex>

#include "benchmarks/cli/quantities.h"
#include "benchmarks/driver/waves.h"
#include "benchmarks/results/analysis/advice.h"
#include "benchmarks/results/output/output_file.h"
#include "benchmarks/results/output/table.h"
#include "benchmarks/results/output/text.h"
#include "benchmarks/system/system_files.h"
#include "datasets/input_error.h"
#include "scratch.h"

namespace memberbench::test {
namespace {

TEST(Statistics, MedianIntervalsAreThoseOfTheSignTest) {
  for (const auto& [count, low, high] :
       {std::tuple{6, 1, 6}, {8, 1, 8}, {9, 2, 8}, {20, 6, 15}, {100, 40, 61}}) {
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1);
    const Estimate estimate = median(values);
    EXPECT_EQ(estimate.value, (count + 1) / 2.0);
    EXPECT_EQ(estimate.low, low);
    EXPECT_EQ(estimate.high, high);
  }
}

TEST(Statistics, FiveValuesGiveNoInterval) {
  EXPECT_EQ(median({5, 1, 4, 2, 3}).value, 3);
  EXPECT_FALSE(median({5, 1, 4, 2, 3}).has_interval());
}

TEST(Statistics, ProportionsHaveClopperPearsonIntervals) {
  EXPECT_NEAR(proportion(5, 100).low, 0.01643, 1e-5);
  EXPECT_NEAR(proportion(5, 100).high, 0.11283, 1e-5);
  EXPECT_EQ(proportion(0, 1'000'000).low, 0);
  EXPECT_NEAR(proportion(0, 1'000'000).high, 3.689e-6, 1e-9);
  EXPECT_EQ(proportion(7, 7).high, 1);
}

TEST(Histogram, PoolsRepetitionsWithinOnePercent) {
  Histogram first;
  Histogram second;
  for (std::uint64_t ns = 1; ns <= 100'000; ++ns) (ns % 3 == 0 ? first : second).add(ns);
  first.merge(second);
  const Percentiles found = first.percentiles();
  EXPECT_NEAR(found.p50_ns, 50'000, 500);
  EXPECT_NEAR(found.p99_ns, 99'000, 512);
  EXPECT_NEAR(found.p999_ns, 99'900, 512);
  EXPECT_EQ(found.max_ns, 100'000);
}

Row row(const std::string& structure, const std::vector<double>& times,
        std::optional<double> reference = {}) {
  Row result{{structure, "mixed", "loop"}, {}};
  for (const double time : times)
    result.samples.push_back({.real_time = time, .reference_time = reference});
  return result;
}

TEST(Ratio, CancelsDriftBetweenRoundsAndWaves) {
  const Estimate paired =
      ratio(row("a", {11, 22, 44, 11, 22, 44}), row("b", {10, 20, 40, 10, 20, 40}));
  EXPECT_DOUBLE_EQ(paired.low, 1.1);
  EXPECT_DOUBLE_EQ(paired.high, 1.1);
  EXPECT_DOUBLE_EQ(ratio(row("a", {30}, 200), row("b", {10}, 100)).value, 1.5);
}

memberbench::Run run_of(const std::vector<Row>& rows) {
  memberbench::Run run{.dataset = {.keys = 1}, .rows = rows};
  for (const Row& each : rows) {
    run.structures.push_back({.name = each.id.structure,
                              .family = "hash",
                              .exact = true,
                              .build = Build{.memory_bytes = 8},
                              .check = Check{.fpr = {.trials = 1}}});
  }
  return run;
}

Row busy(Row row, double share) {
  for (Sample& sample : row.samples) sample.cpu_share = share;
  return row;
}

// Returns the times of the table's rows, each with its mark.
std::string marked_times(const memberbench::Run& run) {
  const std::string table = result_table(run);
  const std::regex row(R"(\n  \w .* (\S+)(?=\n))");
  std::string times;
  for (std::sregex_iterator each(table.begin(), table.end(), row), end; each != end; ++each)
    times += each->str(1) + " ";
  return times;
}

TEST(Standing, KeepsTheSameApartFromTooNoisyToTell) {
  const Row a = row("a", {10, 20, 40, 10, 20, 40});
  const Row c = row("c", {900, 910, 920, 900, 910, 920});
  const auto expect = [&](const Row& b, const std::string& marks, const std::string& line) {
    const memberbench::Run run = run_of({a, b, c});
    EXPECT_EQ(marked_times(run), marks);
    EXPECT_EQ(verdict(run)->lines[0], "Fastest exact:  " + line);
  };
  expect(row("b", {11, 22, 44, 11, 22, 44}), "20.0* 22.0 910 ", "a, 20.0 ns, 8 B");
  expect(row("b", {9.5, 21, 42, 10, 21, 42}), "20.0= 21.0= 910 ", "a, 20.0 ns, 8 B; tied with b");
  expect(row("b", {9, 30, 60, 15, 30, 60}), "20.0? 30.0? 910 ",
         "no winner (too noisy to tell): a at 20.0 ns, or b");
  expect(busy(row("b", {50, 100, 200, 50, 100, 200}), 0.2), "20.0? 100~ 910 ",
         "no winner (busy machine): a at 20.0 ns, or b");
  expect(busy(row("b", {500, 500, 500, 500, 500, 500}), 0.5), "20.0* 500~ 910 ", "a, 20.0 ns, 8 B");
}

TEST(Standing, NeedsSixRounds) {
  const memberbench::Run run = run_of({row("a", {11, 11, 11}), row("b", {9178, 9178, 9178})});
  EXPECT_EQ(marked_times(run), "11.0 9178 ");
  EXPECT_EQ(verdict(run)->lines[0],
            "Fastest exact:  no winner (too few rounds): a at 11.0 ns, or b");
}

// Round by round, b is the faster in four rounds of seven, though its median is twice a's.
TEST(Recommendation, RanksByTheTimesThatItPrints) {
  const std::string text = recommendation(
      run_of({row("b", {9, 9, 20, 29, 29, 20, 20}), row("a", {10, 10, 10, 30, 30, 10, 10})}), {});
  EXPECT_NE(text.find("Lowest:    a, 10.0 ns, 8 B\nRunner-up: b: 2.00x the time"), text.npos)
      << text;
}

TEST(Text, ShowsThreeDigits) {
  EXPECT_EQ(figure(9.996), "10.0");
  EXPECT_EQ(figure(12345.6), "12346");
  EXPECT_EQ(percentage(1e-6), "0.000100%");
  EXPECT_EQ(byte_size(11'981'323), "12.0 MB");
  EXPECT_EQ(byte_size(999'900), "1.00 MB");
}

TEST(Quantities, TakeWhatPeopleType) {
  EXPECT_EQ(parse_key_count("500"), 500);
  EXPECT_EQ(parse_key_count("100M"), 100'000'000);
  EXPECT_EQ(parse_key_count("1.1k"), 1100);
  EXPECT_EQ(parse_byte_size("200MB"), 200'000'000);
  EXPECT_EQ(parse_byte_size("1.5 GiB"), 3ULL << 29);
  for (const char* bad : {"", "0", "-1", "1.5", "k", "10x", "nan", "inf", "2b", "1e30", "10mb"}) {
    EXPECT_THROW(parse_key_count(bad), InputError) << bad;
  }
}

TEST(Waves, AreOneWithoutAReferenceWhenAllFit) {
  const auto waves = plan_waves(std::vector<ExpectedCost>{{30, 60}, {30, 40}}, std::nullopt, 100);
  ASSERT_EQ(waves.size(), 1);
  EXPECT_FALSE(waves[0].with_reference);
}

TEST(Waves, KeepRoomForTheReference) {
  const auto waves =
      plan_waves(std::vector<ExpectedCost>{{50, 50}, {40, 40}, {200, 200}, {90, 90}, {25, 25}},
                 ExpectedCost{20, 20}, 100);
  ASSERT_EQ(waves.size(), 3);
  EXPECT_EQ(waves[0].members, (std::vector<std::size_t>{0, 4}));
  EXPECT_EQ(waves[1].members, std::vector<std::size_t>{1});
  EXPECT_EQ(waves[2].members, std::vector<std::size_t>{3});
  EXPECT_TRUE(waves[0].with_reference && waves[1].with_reference && !waves[2].with_reference);
}

TEST(AvailableMemory, IsTheTightestOfTheSystemAndEachCgroup) {
  const Scratch root;
  root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:   8000 kB\n");
  EXPECT_EQ(available_memory(root.path), 8000 * 1024);

  root.write("proc/self/cgroup", "4:memory:/not/mounted/here\n0::/outer/inner\n");
  root.write("sys/fs/cgroup/outer/inner/memory.max", "max\n");
  root.write("sys/fs/cgroup/outer/memory.max", "5000\n");
  root.write("sys/fs/cgroup/outer/memory.current", "3000\n");
  root.write("sys/fs/cgroup/outer/memory.stat", "anon 2000\ninactive_file 1000\n");
  EXPECT_EQ(available_memory(root.path), 3000);

  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2500\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "500\n");
  EXPECT_EQ(available_memory(root.path), 2000);
}

TEST(OutputFile, ReplacesOnlyWhenToldTo) {
  const Scratch scratch;
  const std::string path = scratch.write("run.json", "first");
  EXPECT_EQ(OutputFile(path, OutputFile::IfExists::pick_another_name).write("second").filename(),
            "run-2.json");
  EXPECT_EQ(read_field(path), "first");
  EXPECT_EQ(OutputFile(path, OutputFile::IfExists::replace).write("third"), path);
  EXPECT_EQ(read_field(path), "third");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path), {}), 2);
}

}  // namespace
}  // namespace memberbench::test

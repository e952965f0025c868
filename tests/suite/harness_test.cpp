#include <gtest/gtest.h>

#include <numeric>

#include "memberbench/cli/quantities.h"
#include "memberbench/datasets/input_error.h"
#include "memberbench/harness/system_files.h"
#include "memberbench/harness/waves.h"
#include "memberbench/results/output_file.h"
#include "memberbench/results/table.h"
#include "memberbench/results/text.h"
#include "scratch.h"

namespace memberbench::test {
namespace {

TEST(Statistics, MedianIntervalsAreThoseOfTheSignTest) {
  for (const auto& [count, low, high] :
       {std::tuple{1, 1, 1}, {5, 1, 5}, {8, 1, 8}, {9, 2, 8}, {20, 6, 15}, {100, 40, 61}}) {
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1);
    const Estimate estimate = median(values);
    EXPECT_EQ(estimate.value, (count + 1) / 2.0);
    EXPECT_EQ(estimate.low, low);
    EXPECT_EQ(estimate.high, high);
  }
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
  const Estimate paired = ratio(row("a", {11, 22, 44}), row("b", {10, 20, 40}));
  EXPECT_DOUBLE_EQ(paired.low, 1.1);
  EXPECT_DOUBLE_EQ(paired.high, 1.1);
  EXPECT_DOUBLE_EQ(ratio(row("a", {30}, 200), row("b", {10}, 100)).value, 1.5);
}

TEST(Table, MarksTheFastestAndItsTies) {
  memberbench::Run run{.dataset = {.keys = 1}};
  for (const char* name : {"a", "b", "c"})
    run.structures.push_back({.name = name, .family = "hash"});
  run.rows = {row("a", {10, 20, 40}), row("b", {11, 22, 44}), row("c", {90, 91, 92})};
  EXPECT_NE(result_table(run).find("  a 20.0*\n  b 22.0\n  c 91.0\n"), std::string::npos)
      << result_table(run);
  run.rows[1] = row("b", {9, 22, 44});
  EXPECT_NE(result_table(run).find("  a 20.0=\n  b 22.0=\n  c 91.0\n"), std::string::npos);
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
  const auto waves = plan_waves(std::vector<Footprint>{{30, 60}, {30, 40}}, Footprint{20, 20}, 100);
  ASSERT_EQ(waves.size(), 1);
  EXPECT_FALSE(waves[0].with_reference);
}

TEST(Waves, KeepRoomForTheReference) {
  const auto waves =
      plan_waves(std::vector<Footprint>{{50, 50}, {40, 40}, {200, 200}, {90, 90}, {25, 25}},
                 Footprint{20, 20}, 100);
  ASSERT_EQ(waves.size(), 3);
  EXPECT_EQ(waves[0].members, (std::vector<std::size_t>{0, 4}));
  EXPECT_EQ(waves[1].members, std::vector<std::size_t>{1});
  EXPECT_EQ(waves[2].members, std::vector<std::size_t>{3});
  EXPECT_TRUE(waves[0].with_reference && waves[1].with_reference && !waves[2].with_reference);
}

TEST(AvailableMemory, IsTheTightestOfTheSystemAndEachCgroup) {
  const Scratch root;
  root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:   8000 kB\n");
  EXPECT_EQ(available_memory(root.folder), 8000 * 1024);

  root.write("proc/self/cgroup", "4:memory:/not/mounted/here\n0::/outer/inner\n");
  root.write("sys/fs/cgroup/outer/inner/memory.max", "max\n");
  root.write("sys/fs/cgroup/outer/memory.max", "5000\n");
  root.write("sys/fs/cgroup/outer/memory.current", "3000\n");
  root.write("sys/fs/cgroup/outer/memory.stat", "anon 2000\ninactive_file 1000\n");
  EXPECT_EQ(available_memory(root.folder), 3000);

  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2500\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "500\n");
  EXPECT_EQ(available_memory(root.folder), 2000);
}

TEST(OutputFile, ReplacesOnlyWhenToldTo) {
  const Scratch scratch;
  const std::string path = scratch.write("run.json", "first");
  EXPECT_EQ(OutputFile(path, OutputFile::IfExists::pick_another_name).write("second").filename(),
            "run-2.json");
  EXPECT_EQ(read_field(path), "first");
  EXPECT_EQ(OutputFile(path, OutputFile::IfExists::replace).write("third"), path);
  EXPECT_EQ(read_field(path), "third");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.folder), {}), 2);
}

}  // namespace
}  // namespace memberbench::test

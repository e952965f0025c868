#pragma once

// What a run measured. docs/results.md describes each field as it appears in the JSON.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/results/analysis/histogram.h"
#include "benchmarks/results/analysis/statistics.h"

namespace memberbench {

struct Cache {
  std::string type;
  int level = 0;
  std::int64_t size = 0;
  int num_sharing = 0;
};

struct Context {
  std::string date;
  int num_cpus = 0;
  int mhz_per_cpu = 0;
  bool cpu_scaling_enabled = false;
  std::vector<Cache> caches;
  std::vector<double> load_avg;
  std::string library_build_type;
  std::string cpu;
  std::string architecture;
  std::string compiler;
  std::string flags;
  std::string simd_target;
  std::string huge_pages;
  std::string version;
  std::string commit;
  std::map<std::string, std::string> libraries;
};

struct Dataset {
  std::uint64_t keys = 0;
  std::uint64_t duplicates = 0;
  double mean_length = 0;
  std::string fingerprint;
  std::string source;
  std::string key_type = "text";
};

struct Settings {
  std::uint64_t seed = 1;
  double fpr = 0.01;
  double hit_rate = 0.5;
  int repetitions = 9;
  double pass_seconds = 0;
  double rate = 0;  // operations a second in serial mode; 0 is one after another
};

// One random cache-line read in a buffer of `bytes`.
struct Floor {
  std::uint64_t bytes = 0;
  Estimate dependent_ns;
  Estimate prefetched_ns;
};

// What the harness measures for a structure that does nothing. No figure has it subtracted.
struct Overhead {
  double loop_ns = 0;
  double serial_ns = 0;
  Percentiles timer;
};

// A size. It is empty if the figure could not be had.
using Bytes = std::optional<std::uint64_t>;

// A database's own account of itself.
struct StoreReport {
  Bytes memory_bytes;
  Bytes disk_bytes;
  std::map<std::string, std::string> settings;
};

struct Build {
  Bytes memory_bytes;
  Bytes peak_build_bytes;
  Bytes resident_bytes;
  Bytes huge_page_bytes;
  double build_seconds = 0;
  std::optional<StoreReport> store;
};

struct Fpr {
  double target = 0;
  std::optional<double> theory;
  std::uint64_t false_positives = 0;
  std::uint64_t trials = 0;

  Estimate measured() const { return proportion(false_positives, trials); }
  // A whole number of hashes alone puts a textbook Bloom filter up to 2% over.
  bool misses_target() const { return measured().low > 1.02 * target; }
};

struct Check {
  std::uint64_t present_checked = 0;
  std::uint64_t false_negatives = 0;
  Fpr fpr;
};

struct AfterChurn {
  Bytes memory_bytes;
  Check check;
};

// The structure in a file.
struct Saved {
  std::uint64_t file_bytes = 0;
  double open_seconds = 0;  // from the call of open() to the first answer
};

enum class Status : std::uint8_t { ok, skipped, failed };

inline const char* name(Status status) {
  return status == Status::ok ? "ok" : status == Status::skipped ? "skipped" : "failed";
}

// A combination that was asked for and not run.
struct Omission {
  std::string name;
  std::string reason;
};

struct StructureResult {
  std::string name;
  std::string family;
  std::string description;
  std::string origin;  // "ours" or "peer"; empty in files of releases up to 0.2.0
  bool exact = false;
  std::vector<std::string> capabilities;
  Status status = Status::ok;
  std::string reason;
  std::optional<Build> build;
  std::optional<Check> check;
  std::optional<Saved> saved;
  std::optional<AfterChurn> after_churn;
  // Per lookup, by "workload/mode".
  std::map<std::string, double> instructions;
  std::vector<Omission> omitted;

  bool is_ok() const { return status == Status::ok; }
  // Filters are compared only with those that were sized for the same rate.
  double fpr_target() const { return check ? check->fpr.target : 0; }
};

// A pass that had less than this share of its CPUs was disturbed by other work.
inline constexpr double kLeastCpuShare = 0.9;

// One pass of one row. Times are nanoseconds per operation.
struct Sample {
  double real_time = 0;
  double cpu_time = 0;
  double cpu_share = 1;  // the part of the CPUs that other work left to the pass
  std::uint64_t iterations = 0;
  Histogram latencies;
  // In a run of several waves: the reference structure's time in the same round.
  std::optional<double> reference_time;
  std::map<std::string, double> counters;
};

struct RowId {
  std::string structure;
  std::string workload;
  std::string mode;
  int threads = 1;

  std::string name() const;
  bool operator==(const RowId&) const = default;
};

struct Row {
  RowId id;
  std::vector<Sample> samples;  // one for each round, in order
  // A file keeps these in place of the samples' latencies.
  std::optional<Percentiles> saved_percentiles;

  Estimate median_of(double Sample::*field) const;
  Estimate time() const { return median_of(&Sample::real_time); }
  // Returns whether other work disturbed a third of the rounds or more.
  bool is_busy() const;
  // Returns those of all rounds together. Only a serial row has any.
  std::optional<Percentiles> percentiles() const;
  // Returns the median of each over the rounds.
  std::map<std::string, double> counters() const;
};

// Returns the median of a's time over b's, round by round.
Estimate ratio(const Row& a, const Row& b);

// How a row compares with the one that has the lowest time. The last three mean that the data
// cannot tell, and say why.
enum class Standing : std::uint8_t { slower, tied, too_noisy, too_few_rounds, busy };

Standing standing(const Row& row, const Row& lowest);

struct Run {
  bool partial = false;
  Context context;
  Dataset dataset;
  Settings settings;
  std::vector<Floor> floor;
  std::optional<Overhead> overhead;
  std::vector<StructureResult> structures;
  std::vector<Row> rows;

  const Row* find(const RowId& id) const;
  const StructureResult* structure(const std::string& name) const;
  bool any_failed() const;
  bool is_busy() const;
};

}  // namespace memberbench

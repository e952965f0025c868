#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/api/run_cli.h"
#include "benchmarks/catalog/catalog.h"
#include "benchmarks/results/analysis/compare_times.h"
#include "benchmarks/results/analysis/ranking.h"
#include "datasets/key_files/key_file.h"

namespace memberbench {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitBadInput = 2;

struct DatasetArguments {
  std::vector<std::string> sizes;
  std::string kind = "usernames";
  KeyFile file;
};

struct OutputArguments {
  std::string file;
  std::string paths_to;
  bool prints_table = true;
};

struct BenchArguments {
  DatasetArguments dataset;
  OutputArguments output;
  Settings settings;
  std::vector<double> rates;  // If there are any, the first is settings.fpr.
  std::string queries_file;
  std::string queries_column;
  std::vector<std::string> structures{"default"};
  std::vector<std::string> workloads;
  std::vector<std::string> modes{"serial", "loop", "batch"};
  std::vector<int> threads{1};
  std::string huge_pages = "on";
  std::optional<double> timeout_seconds;
  std::string memory_limit;
  bool instructions = false;
};

struct GateArguments {
  std::string baseline;
  bool refresh = false;
  BenchArguments run{.output = {.prints_table = false},
                     .settings = {.repetitions = 1, .pass_seconds = 0.001},
                     .structures = {"ours"},
                     .workloads = {"mixed", "churn"},
                     .modes = {"loop", "batch"},
                     .instructions = true};
};

struct FprArguments {
  OutputArguments output;
  std::string capacity = "100k";
  double fpr = Settings().fpr;
  std::uint64_t seed = Settings().seed;
  std::vector<std::string> structures{"filters"};
  std::size_t examples = 0;
};

struct RecommendArguments {
  std::string results;
  std::string max_memory;
  std::string max_p99;
  Limits limits;  // the rest of them
};

struct CompareArguments {
  std::string base;
  std::string next;
  double threshold = kDefaultThreshold;
  bool no_time = false;
  std::string format = "text";
};

struct PairArguments {
  CompareArguments programs;
  double seconds = 60;
  std::vector<std::string> structures{"default"};
  std::vector<std::string> workloads{"mixed"};
  std::vector<std::string> modes{"loop", "batch"};
  std::vector<std::string> passed_on;  // the options that choose the keys
};

// Each returns the exit status, and throws InputError for bad usage or input.
int dispatch(int argc, char** argv, const Contenders& extra, Catalog& catalog,
             const Program& program);
int bench_command(const BenchArguments& arguments, const Catalog& catalog, const Program& program);
int gate_command(const GateArguments& arguments, const Catalog& catalog, const Program& program);
int fpr_command(const FprArguments& arguments, const Catalog& catalog, const Program& program);
int recommend_command(const RecommendArguments& arguments);
int compare_command(const CompareArguments& arguments);
int pair_command(const PairArguments& arguments);
int export_command(const std::string& results, const std::string& format);
int report_command(std::vector<std::string> arguments);
int list_command(bool as_json, const Catalog& catalog);
int generate_command(const DatasetArguments& dataset, std::uint64_t seed);

// Prints the comparison, and returns the exit status.
int deliver(const Comparison& comparison, const CompareArguments& arguments);

}  // namespace memberbench

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "memberbench/datasets/key_files/key_file.h"
#include "memberbench/harness/contender.h"
#include "memberbench/results/compare_times.h"
#include "memberbench/results/ranking.h"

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
};

struct BenchArguments {
  DatasetArguments dataset;
  OutputArguments output;
  Settings settings;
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
int dispatch(int argc, char** argv, const Contenders& contenders);
int bench_command(const BenchArguments& arguments, const Contenders& contenders);
int fpr_command(const FprArguments& arguments, const Contenders& contenders);
int recommend_command(const RecommendArguments& arguments);
int compare_command(const CompareArguments& arguments);
int pair_command(const PairArguments& arguments);
int export_command(const std::string& results, const std::string& format);
int report_command(std::vector<std::string> arguments);
int list_command(bool as_json, const Contenders& contenders);
int generate_command(const DatasetArguments& dataset, std::uint64_t seed);

// Prints it, and returns the exit status.
int deliver(const Comparison& comparison, const CompareArguments& arguments);

}  // namespace memberbench

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "memberbench/harness/contender.h"
#include "memberbench/results/model.h"

namespace memberbench {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitBadInput = 2;

struct DatasetArguments {
  std::vector<std::string> sizes;
  std::string kind = "usernames";
  std::string keys_file;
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
  std::vector<std::string> structures{"default"};
  std::vector<std::string> workloads;
  std::vector<std::string> modes{"serial", "loop", "batch"};
  std::vector<int> threads{1};
  std::string huge_pages = "on";
  std::optional<double> timeout_seconds;
  std::string memory_limit;
};

struct FprArguments {
  OutputArguments output;
  std::string capacity = "100k";
  double fpr = Settings().fpr;
  std::uint64_t seed = Settings().seed;
  std::vector<std::string> structures{"filters"};
  std::size_t examples = 0;
};

// Each returns the exit status, and throws InputError for bad usage or input.
int dispatch(int argc, char** argv, const Contenders& contenders);
int bench_command(const BenchArguments& arguments, const Contenders& contenders);
int fpr_command(const FprArguments& arguments, const Contenders& contenders);
int list_command(bool as_json, const Contenders& contenders);
int generate_command(const DatasetArguments& dataset, std::uint64_t seed);

}  // namespace memberbench

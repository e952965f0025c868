#pragma once

// Each command returns the exit status, or throws an exception whose message is for the user.

#include <string>

#include "datasets/key_files/key_file.h"
#include "structures/options.h"

namespace memberbench {

// These are grep's exit statuses.
inline constexpr int kExitNoneSelected = 1;
inline constexpr int kExitError = 2;

struct BuildArguments {
  KeyFile keys;
  std::string structure;
  Options options;
  bool has_fpr = false;
  std::string out;
};

struct QueryArguments {
  std::string file;
  bool absent = false;
  bool count = false;
  bool whole_lines = false;
};

int build_command(const BuildArguments& arguments);
int query_command(const QueryArguments& arguments);
int info_command(const std::string& path);

}  // namespace memberbench

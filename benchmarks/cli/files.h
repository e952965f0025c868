#pragma once

#include <string>

#include "benchmarks/cli/commands.h"
#include "benchmarks/results/output/output_file.h"

namespace memberbench {

// Throws InputError if memory is too short.
void check_room_to_generate(std::string_view kind, std::size_t keys);

// Returns the sizes that --dataset lists, each once. Throws InputError if one cannot be generated
// here.
std::vector<std::size_t> dataset_sizes(const DatasetArguments& dataset);

// Where a command's result goes: --out, or a new file in results/ named by `label` and the time.
// Where there are several results, each has its label added to the name that --out gives.
class ResultFile {
 public:
  ResultFile(const OutputArguments& output, const std::string& label, bool one_of_several,
             const std::vector<std::string>& inputs = {});

  // Saves the JSON and prints the table, which is printed even if the file cannot be written.
  void deliver(std::string_view json, const std::string& table) const;

 private:
  void append_to_paths(const std::string& text) const;

  OutputFile file_;
  const OutputArguments& output_;
};

}  // namespace memberbench

#include "benchmarks/cli/files.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "benchmarks/cli/quantities.h"
#include "benchmarks/results/output/text.h"
#include "benchmarks/system/standard_streams.h"
#include "benchmarks/system/system_files.h"
#include "datasets/generators/generate.h"
#include "datasets/input_error.h"

namespace memberbench {
namespace {

namespace fs = std::filesystem;

OutputFile choose_file(const std::string& out, const std::string& label, bool one_of_several,
                       const std::vector<std::string>& inputs) {
  if (out.empty()) {
    const std::time_t now = std::time(nullptr);
    return {fmt::format("results/{}-{:%Y%m%d-%H%M%S}.json", label, *std::localtime(&now)),
            OutputFile::IfExists::pick_another_name};
  }
  fs::path path = out;
  if (one_of_several)
    path.replace_filename(
        fmt::format("{}-{}{}", path.stem().string(), label, path.extension().string()));
  for (const std::string& input : inputs) {
    std::error_code missing;
    if (fs::equivalent(path, input == "-" ? "/dev/stdin" : input, missing)) {
      throw InputError(fmt::format("--out would overwrite the input {}", input));
    }
  }
  return {path, OutputFile::IfExists::replace};
}

}  // namespace

void check_room_to_generate(std::string_view kind, std::size_t keys) {
  const auto needed = static_cast<double>(bytes_to_generate(kind, keys));
  const auto available = static_cast<double>(available_memory());
  if (needed <= available) return;
  throw InputError(fmt::format("generating {} keys needs about {}, and {} is free", grouped(keys),
                               byte_size(needed), byte_size(available)));
}

std::vector<std::size_t> dataset_sizes(const DatasetArguments& dataset) {
  std::vector<std::size_t> sizes;
  for (const std::string& text : dataset.sizes) {
    const std::size_t size = parse_key_count(text);
    check_room_to_generate(dataset.kind, size);
    if (std::ranges::count(sizes, size) == 0) sizes.push_back(size);
  }
  return sizes;
}

ResultFile::ResultFile(const OutputArguments& output, const std::string& label, bool one_of_several,
                       const std::vector<std::string>& inputs)
    : file_(choose_file(output.file, label, one_of_several, inputs)), output_(output) {
  append_to_paths("");
}

void ResultFile::append_to_paths(const std::string& text) const {
  if (output_.paths_to.empty() || std::ofstream(output_.paths_to, std::ios::app)
                                      << text << std::flush)
    return;
  throw InputError(fmt::format("cannot write {}: {}", output_.paths_to, std::strerror(errno)));
}

void ResultFile::deliver(std::string_view json, const std::string& table) const {
  fs::path path;
  try {
    path = file_.write(json);
  } catch (const InputError&) {
    print(table);
    throw;
  }
  if (output_.prints_table) print(table);
  say("Wrote " + path.string());
  append_to_paths(path.string() + '\n');
}

}  // namespace memberbench



#include "benchmarks/cli/files.h"
#include "benchmarks/system/standard_streams.h"
#include "datasets/generators/generate.h"
#include "datasets/input_error.h"

namespace memberbench {

int generate_command(const DatasetArguments& dataset, std::uint64_t seed) {
  const std::vector<std::size_t> sizes = dataset_sizes(dataset);
  if (sizes.size() != 1) throw InputError("generate needs one size, such as --dataset 1m");
  const KeyList keys = generate(dataset.kind, sizes[0], seed).present;
  std::string lines;
  for (std::size_t next = 0; next < keys.size(); lines.clear()) {
    while (next < keys.size() && lines.size() < (1 << 16))
      lines.append(keys[next++]).push_back('\n');
    if (!print(lines)) break;
  }
  return 0;
}

}  // namespace memberbench

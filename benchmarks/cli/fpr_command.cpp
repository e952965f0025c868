#include <fmt/ranges.h>

#include "benchmarks/cli/files.h"
#include "benchmarks/cli/quantities.h"
#include "benchmarks/driver/context.h"
#include "benchmarks/driver/fpr_curves.h"
#include "benchmarks/results/json.h"
#include "benchmarks/results/output/text.h"
#include "benchmarks/system/standard_streams.h"
#include "datasets/generators/generate.h"
#include "datasets/input_error.h"
#include "structures/bloom.h"

namespace memberbench {
namespace {

void print_sizing(std::size_t capacity, const Options& options) {
  const BloomShape shape = BloomShape::optimal(capacity, options);
  print(fmt::format("A Bloom filter for {} keys at {:g}% takes {} bits ({}) and k = {}.\n",
                    grouped(capacity), 100 * options.fpr, grouped(shape.cells),
                    byte_size(static_cast<double>(shape.cells) / 8), shape.hashes));
}

void print_examples(const ConfiguredContender& filter, const KeySet& keys, std::size_t capacity,
                    const Options& options, std::size_t wanted) {
  std::vector<std::string_view> found;
  try {
    const auto subject = filter.build(keys.present.span().subspan(0, capacity).views(), options);
    for (std::size_t i = 0; i < keys.absent.size() && found.size() < wanted; ++i) {
      if (subject->contains(keys.absent[i])) found.push_back(keys.absent[i]);
    }
  } catch (const CannotHold&) {
    return;  // the table gives the reason
  }
  if (found.empty()) found.emplace_back("none among a million");
  print(fmt::format("Absent, but \"probably present\" in {}: {}\n", filter.name,
                    fmt::join(found, ", ")));
}

}  // namespace

int fpr_command(const FprArguments& arguments, const Catalog& catalog, const Program& program) {
  const std::size_t capacity = parse_key_count(arguments.capacity);
  const auto filters = catalog.select(arguments.structures);
  for (const ConfiguredContender& filter : filters) {
    if (filter.exact || filter.is_store)
      throw InputError(fmt::format("{} is not a filter in memory", filter.name));
    if (filter.fpr) throw InputError("the curves set each filter's rate; give --fpr in its place");
  }
  const Options options{.fpr = arguments.fpr, .seed = arguments.seed};
  const ResultFile file(arguments.output, "fpr", false);
  print_sizing(capacity, options);

  check_room_to_generate("usernames", keys_for_curves(capacity));
  const KeySet keys = generate("usernames", keys_for_curves(capacity), arguments.seed);
  for (const ConfiguredContender& filter : filters) {
    if (arguments.examples > 0 && filter.is_available())
      print_examples(filter, keys, capacity, options, arguments.examples);
  }
  Curves curves = measure_curves(filters, keys, capacity, options);
  curves.context = describe_context(false, program.commit);
  file.deliver(curves_json(curves), curves_table(curves));
  return 0;
}

}  // namespace memberbench

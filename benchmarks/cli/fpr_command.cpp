#include <fmt/format.h>

#include "memberbench/cli/files.h"
#include "memberbench/cli/quantities.h"
#include "memberbench/cli/selection.h"
#include "memberbench/datasets/generate.h"
#include "memberbench/datasets/input_error.h"
#include "memberbench/harness/fpr_curves.h"
#include "memberbench/harness/standard_streams.h"
#include "memberbench/results/json.h"
#include "memberbench/results/text.h"
#include "memberbench/structures/bloom.h"

namespace memberbench {
namespace {

void print_sizing(std::size_t capacity, const Options& options) {
  const BloomShape shape = BloomShape::optimal(capacity, options);
  print(fmt::format("A Bloom filter for {} keys at {:g}% takes {} bits ({}) and k = {}.\n",
                    grouped(capacity), 100 * options.fpr, grouped(shape.cells),
                    byte_size(static_cast<double>(shape.cells) / 8), shape.hashes));
}

void print_examples(const Contender& filter, const KeySet& keys, std::size_t capacity,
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

int fpr_command(const FprArguments& arguments, const Contenders& contenders) {
  const std::size_t capacity = parse_key_count(arguments.capacity);
  const Contenders filters = select_contenders(arguments.structures, contenders);
  for (const Contender& filter : filters) {
    if (filter.exact || filter.is_store)
      throw InputError(fmt::format("{} is not a filter in memory", filter.name));
  }
  const Options options{.fpr = arguments.fpr, .seed = arguments.seed};
  const ResultFile file(arguments.output, "fpr", false);
  print_sizing(capacity, options);

  check_room_to_generate("usernames", keys_for_curves(capacity));
  const KeySet keys = generate("usernames", keys_for_curves(capacity), arguments.seed);
  for (const Contender& filter : filters) {
    if (arguments.examples > 0 && filter.available())
      print_examples(filter, keys, capacity, options, arguments.examples);
  }
  const Curves curves = measure_curves(filters, keys, capacity, options);
  file.deliver(curves_json(curves), curves_table(curves));
  return 0;
}

}  // namespace memberbench

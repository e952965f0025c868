#include <fmt/format.h>

#include <csignal>
#include <filesystem>

#include "datasets/input_error.h"
#include "structures/draft_file.h"
#include "tools/memberset/commands.h"
#include "tools/memberset/output.h"
#include "tools/memberset/structure_types.h"

namespace memberbench {
namespace {

const StructureType& chosen_type(const BuildArguments& arguments) {
  const StructureType* type = find_structure_type(arguments.structure);
  if (type == nullptr) {
    throw InputError(
        fmt::format("--structure: '{}' is not one of the exact sets ({}) or the filters ({})",
                    arguments.structure, structure_names(true), structure_names(false)));
  }
  if (type->exact && arguments.has_fpr) {
    throw InputError(
        fmt::format("--fpr: {} is exact; leave the option out, or choose a filter ({})", type->name,
                    structure_names(false)));
  }
  return *type;
}

void check_destination(const std::string& out, const std::string& keys) {
  if (out == "-") throw InputError("--out: give a file; a set cannot go to standard output");
  std::error_code either_is_missing;
  if (std::filesystem::equivalent(out, keys == "-" ? "/dev/stdin" : keys, either_is_missing))
    throw InputError(fmt::format("--out: {} is the key file; give another name", out));
  // A draft that is never put in place shows whether the real one can be written.
  const DraftFile trial(out, {});
}

}  // namespace

int build_command(const BuildArguments& arguments) {
  // The reader of key files needs the first ignored. The second would leave a draft behind.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const StructureType& type = chosen_type(arguments);
  check_destination(arguments.out, arguments.keys.path);

  Reading reading;
  const std::size_t saved =
      type.save([&](const KeySource::Add& add) { read_keys(arguments.keys, reading, add); },
                arguments.options, arguments.out,
                arguments.keys.fold_case ? KeyForm::folded : key_form(arguments.keys.key_type));
  write_message(fmt::format("keys saved: {}{}; duplicates: {}, {}", fmt::group_digits(saved),
                            reading.place.empty() ? "" : ", from " + reading.place,
                            fmt::group_digits(reading.keys - saved), rows_in_words(reading)));
  return 0;
}

}  // namespace memberbench

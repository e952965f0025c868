#include <fmt/format.h>

#include "tools/memberset/commands.h"
#include "tools/memberset/output.h"
#include "tools/memberset/structure_types.h"

namespace memberbench {
namespace {

std::string contents(const OpenedSet& set) {
  std::string text = fmt::format("keys: {}\nexact: {}\n", set.keys, set.rates ? "no" : "yes");
  if (!set.rates) return text;
  return fmt::format("{}target fpr: {}\nexpected fpr: {:.3g}\n", text, set.rates->target,
                     set.rates->expected);
}

}  // namespace

int info_command(const std::string& path) {
  const SavedFile file = SavedFile::map(path);
  const StructureType* type = find_structure_type(file.kind());
  write_output(
      fmt::format("kind: {}\n{}bytes: {}\nkey type: {}\nfold case: {}\nformat version: {}\n",
                  file.kind(), type == nullptr ? "keys: unknown\n" : contents(type->open(file)),
                  file.file_bytes(), name(key_type(file.key_form())),
                  file.key_form() == KeyForm::folded ? "yes" : "no", file.version()));
  return 0;
}

}  // namespace memberbench

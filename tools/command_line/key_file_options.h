#pragma once

#include "datasets/input_error.h"
#include "datasets/key_files/key_file.h"
#include "tools/command_line/typed_options.h"

namespace memberbench {

// Adds --keys, which it returns, and the options that say how to read that file.
inline CLI::Option* add_key_file(CLI::App& app, KeyFile& file) {
  CLI::Option* keys = add_file(app, "--keys", file.path,
                               "Read the keys from this list, table or JSON; - is standard input");
  add_value(app, "--column", "NAME", file.column,
            "A table's column or a JSON field: its name, or its number if there is no header");
  const auto set_separator = [&file](const std::string& text) {
    const std::string byte = text == "space" ? " " : text == "tab" || text == "\\t" ? "\t" : text;
    if (byte.size() != 1 || byte.find_first_of("\"\r\n") == 0) {
      throw InputError(fmt::format(
          "--separator: '{}' is not space, tab or one ASCII character other than a quote", text));
    }
    file.separator = byte[0];
  };
  add_handler(app, "--separator", "CHAR|space|tab", "What splits a line into fields",
              set_separator);
  add_handler(app, "--comment", "PREFIX", "Skip the comments that start with this",
              [&file](const std::string& prefix) { file.comment = prefix; });
  app.add_flag_function(
      "--quotes,!--no-quotes", [&file](std::int64_t votes) { file.quotes = votes > 0; },
      "Whether quotes in a table enclose fields, or are plain text");
  app.add_flag("--whole-lines", file.whole_lines, "Each line is a key, whatever it looks like");
  app.add_flag("--fold-case", file.fold_case, "Normalise Unicode and ignore letter case");
  const auto set_key_type = [&file](const std::string& text) {
    const auto found = std::ranges::find(kKeyTypeNames, text);
    if (found == kKeyTypeNames.end())
      throw InputError(fmt::format("--key-type: '{}' is not text, hex, uuid or u64", text));
    file.key_type = static_cast<KeyType>(found - kKeyTypeNames.begin());
  };
  add_handler(app, "--key-type", "text|hex|uuid|u64",
              "Decode each key to its bytes; text, the default, leaves it as it is", set_key_type);
  return keys;
}

}  // namespace memberbench

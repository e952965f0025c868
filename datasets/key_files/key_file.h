#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/key_list.h"
#include "structures/key_types.h"

namespace memberbench {

// A file of keys, and how to read it: a list with a key on each line, a column of a table, or a
// field of JSON records. docs/key-files.md has the rules.
struct KeyFile {
  std::string path;
  std::string column;
  // Whether a list will do, because `column` was meant for another file.
  bool column_is_optional = false;
  // Whether each line is a key, whatever the file looks like. A column that must be there prevails.
  bool whole_lines = false;
  bool fold_case = false;
  // Keys of any type but text are decoded to their bytes, and must all have one width.
  KeyType key_type = KeyType::text;

  // Where one of these is not given, a file that leaves it in doubt is refused.
  std::optional<char> separator;
  std::optional<std::string> comment;  // If empty, nothing is a comment.
  std::optional<bool> quotes;
};

// What reading a file found.
struct Reading {
  std::size_t keys = 0;  // repeats included
  std::size_t blank_rows = 0;
  std::size_t trimmed_rows = 0;
  std::size_t comment_rows = 0;
  std::size_t wide_rows = 0;  // with more fields than the others
  std::size_t shortest = SIZE_MAX;
  std::size_t longest = 0;
  std::string place;  // where in the file the keys were, in words; empty for a list
  std::vector<std::string> first_keys;  // as text, before any decoding
};

// Returns how many rows were blank, trimmed and so on, for a message.
std::string rows_in_words(const Reading& reading);

// Both throw InputError if there is no key, if one is longer than kMaxKeyLength or is not of the
// key type, or if it is not clear what the keys are.

// Calls `on_key` with every key in the file's order, repeats included. It keeps none of them, so
// the view is valid during that call only.
void read_keys(KeyFile file, Reading& reading, std::function<void(std::string_view)> on_key);

// Returns every key in the file's order, repeats included.
KeyList read_queries(const KeyFile& file, Reading& reading);

}  // namespace memberbench

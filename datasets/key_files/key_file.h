#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "datasets/key_set.h"

namespace memberbench {

// A file of keys, and how to read it: a list with a key on each line, a column of a table, or a
// field of JSON records. docs/key-files.md has the rules.
struct KeyFile {
  std::string path;
  std::string column;
  // Whether a list will do, because `column` was meant for another file.
  bool column_is_optional = false;
  // Whether each line is a key, whatever the file looks like.
  bool whole_lines = false;
  bool fold_case = false;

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
  std::vector<std::string> first_keys;
};

// Both throw InputError if there is no key, if one is longer than kMaxKeyLength, or if it is not
// clear what the keys are.

// Returns the distinct keys in the order of their first appearance, and absent keys like them.
KeySet read_key_set(const KeyFile& file, std::uint64_t seed, Reading& reading);

// Returns every key in the file's order, repeats included.
KeyList read_queries(const KeyFile& file, Reading& reading);

}  // namespace memberbench

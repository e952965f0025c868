#pragma once

#include <cstdint>
#include <string>

#include "memberbench/datasets/key_set.h"

namespace memberbench {

// A list with a key on each line, or a column of a table, in any form that TextSource takes.
// Lines end in LF, CRLF or CR. Spaces and tabs around a key are dropped, and so are blank rows.
struct KeyFile {
  std::string path;
  std::string column;
  // Whether a list will do where `column` was meant for another file.
  bool column_is_optional = false;
  // Whether it is a list, even if it looks like a table.
  bool whole_lines = false;
  bool fold_case = false;
};

struct Reading {
  std::size_t keys = 0;  // repeats included
  std::size_t blank_rows = 0;
  std::size_t trimmed_rows = 0;
  std::size_t shortest = SIZE_MAX;
  std::size_t longest = 0;
  std::string column;  // where the keys of a table were, in words
};

// Both throw InputError if there is no key, if one is longer than kMaxKeyLength, or if it is not
// clear what the keys are.

// The distinct keys in the order of their first appearance, with absent keys derived from them.
KeySet read_key_set(const KeyFile& file, std::uint64_t seed, Reading& reading);

// Every key in the file's order, repeats included.
KeyList read_queries(const KeyFile& file, Reading& reading);

}  // namespace memberbench

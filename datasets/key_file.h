#pragma once

#include <cstdint>
#include <string>

#include "memberbench/datasets/key_set.h"

namespace memberbench {

// Both read one key a line from a TextSource. Lines end in LF, CRLF or CR; spaces and tabs around
// a key are dropped, and so are blank lines. They throw InputError if there is no key, or one is
// longer than kMaxKeyLength.

// The distinct keys in the order of their first appearance, with absent keys derived from them.
KeySet read_key_set(const std::string& path, std::uint64_t seed);

// Every key in the file's order, repeats included.
KeyList read_queries(const std::string& path);

}  // namespace memberbench

#pragma once

#include <string>

#include "datasets/key_files/key_file.h"
#include "datasets/key_list.h"

namespace memberbench {

// How many absent keys a dataset has, and how long a query stream is.
inline constexpr std::size_t kStreamLength = std::size_t{1} << 20;
// Either stops short at this size, which only keys of over 256 bytes on average reach.
inline constexpr std::size_t kStreamBytes = std::size_t{256} << 20;

inline bool stream_is_full(const KeyList& keys) {
  return keys.size() >= kStreamLength || keys.byte_size() >= kStreamBytes;
}

// A dataset. All keys are distinct, `absent` shares none with `present`, and none has a line feed.
struct KeySet {
  KeyList present;
  KeyList absent;
  // The first this many absent keys have the lengths of present ones; queries draw from those.
  // It is less than all of them only where a file leaves too few free keys of its own shape.
  std::size_t lookalikes = 0;
  std::size_t duplicates = 0;
  std::string source;
};

// Returns the file's distinct keys in the order of their first appearance, and absent keys like
// them. It throws as read_keys() does.
KeySet read_key_set(const KeyFile& file, std::uint64_t seed, Reading& reading);

// Returns sixteen hex digits that identify a set of distinct keys, whatever their order.
std::string fingerprint(KeySpan keys);

}  // namespace memberbench

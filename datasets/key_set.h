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

// A dataset. All keys are distinct, and `absent` shares none with `present`. No text key has a line
// feed. Keys of another type hold any bytes, and all have one width.
struct KeySet {
  // Returns the number of bytes in every key, or 0 for text.
  std::size_t width() const { return type == KeyType::text ? 0 : present[0].size(); }

  KeyType type = KeyType::text;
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

// Returns sixteen hex digits that identify a set of distinct keys and their type, whatever their
// order.
std::string fingerprint(KeySpan keys, KeyType type = KeyType::text);

// Returns the name of a file or of a kind of key, with the type unless that is text: "ids as u64".
std::string with_key_type(std::string_view source, KeyType type);

}  // namespace memberbench

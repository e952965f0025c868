#include "datasets/likely_key_type.h"

namespace memberbench {
namespace {

// Fewer hex digits than make this many bytes may well be words, such as "cafe" and "face".
constexpr std::size_t kLeastWidth = 4;

bool all_decode_to_one_width(KeySpan keys, KeyType type) {
  const std::size_t width = decode_key(type, keys[0]).value_or("").size();
  if (width < kLeastWidth) return false;
  std::string key;
  for (std::size_t i = 1; i < keys.size(); ++i) {
    if (!decode_key(type, keys[i], key).empty() || key.size() != width) return false;
  }
  return true;
}

}  // namespace

KeyType likely_key_type(KeySpan keys) {
  // Decimal digits are hex digits too, and 32 hex digits without dashes are most often a digest.
  for (const KeyType type : {KeyType::u64, KeyType::hex, KeyType::uuid}) {
    if (all_decode_to_one_width(keys, type)) return type;
  }
  return KeyType::text;
}

}  // namespace memberbench

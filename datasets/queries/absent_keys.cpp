#include "datasets/queries/absent_keys.h"

#include <algorithm>
#include <string>

#include "datasets/input_error.h"
#include "datasets/random.h"
#include "structures/options.h"

namespace memberbench {
namespace {

// A few keys, or dense ones such as 1 to 1000, leave too few free keys of their own shape. Each
// level strays further: up to this one by replacing bytes, beyond it by appending digits.
constexpr unsigned kLastLookalikeLevel = 3;

void derive_text(const KeyList& present, unsigned level, Random& random, std::string& key) {
  key = random.pick(present);
  const std::string_view head = random.pick(present);
  head.copy(key.data(), random.below(std::min(head.size(), key.size()) + 1));
  for (unsigned i = 0; i < std::min(level, kLastLookalikeLevel); ++i) {
    const std::string_view donor = random.pick(present);
    const char byte = random.pick(donor);
    key[random.below(key.size())] = byte;
  }
  if (level <= kLastLookalikeLevel) return;
  const std::size_t digits = level - kLastLookalikeLevel;
  key.resize(std::min(key.size(), kMaxKeyLength - digits));
  for (std::size_t i = 0; i < digits; ++i) key += static_cast<char>('0' + random.below(10));
}

// Each byte comes from the same place in a random key. That keeps a UUID's version and a number's
// leading zeros, and gives a digest no longer a prefix in common with a present one than chance
// would. Each level makes one more of the last bits random, so the width never changes.
void derive_bytes(const KeyList& present, unsigned level, Random& random, std::string& key) {
  key.resize(present[0].size());
  for (std::size_t i = 0; i < key.size(); ++i) key[i] = random.pick(present)[i];
  for (std::size_t bit = 0; bit < std::min<std::size_t>(level, 8 * key.size()); ++bit) {
    char& byte = key[key.size() - 1 - bit / 8];
    byte = static_cast<char>(byte ^ random.below(2) << bit % 8);
  }
}

}  // namespace

void derive_absent_keys(KeySet& set, SeenKeys& seen, std::uint64_t seed) {
  constexpr std::size_t kTries = 256;
  const bool is_text = set.type == KeyType::text;
  const auto derive = is_text ? derive_text : derive_bytes;
  // Keys of one or two bytes run out. The levels beyond their bits look for the last free ones.
  const std::size_t levels = is_text ? SIZE_MAX : 8 * set.width() + kTries;
  Random random(seed);
  std::string key;
  KeyList batch;
  for (unsigned level = 0; level < levels && !stream_is_full(set.absent); batch.clear()) {
    while (batch.size() < kTries) {
      derive(set.present, level, random, key);
      batch.push_back(key);
    }
    const std::size_t before = set.absent.size();
    seen.add_all(batch.span(), [&](std::string_view fresh) { set.absent.push_back(fresh); });
    // Keys that stray further become queries only while there are fewer absent keys than present
    // ones.
    if (level <= kLastLookalikeLevel || set.lookalikes < set.present.size()) {
      set.lookalikes = set.absent.size();
    }
    if (set.absent.size() - before < kTries / 8) ++level;
  }
  if (set.absent.size() == 0)
    throw InputError("every key of this width is present, so there is no absent one to look up");
}

}  // namespace memberbench

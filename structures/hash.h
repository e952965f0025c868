#pragma once

// The hashes that the structures use. A contender of your own may use them too.

#include <cstdint>
#include <string_view>
#include <utility>

#include "detail/bytes.h"
#include "detail/hashing/mixing.h"
#include "detail/hashing/xxhash.h"

namespace memberbench {

// Maps a hash to [0, range) by its high bits, without a division.
inline std::uint64_t reduce(std::uint64_t hash, std::uint64_t range) {
  return detail::multiply(hash, range).high;
}

// Returns the 64-bit XXH3 hash of the key.
inline std::uint64_t xxh3(std::string_view key, std::uint64_t seed = 0) {
  return detail::xxhash::hash(key, seed);
}

// Returns the low and the high half of the key's 128-bit XXH3 hash.
inline std::pair<std::uint64_t, std::uint64_t> xxh3_128(std::string_view key) {
  return detail::xxhash::hash_128(key);
}

// A seeded 64-bit hash in the manner of wyhash: one multiplication for each 16 bytes, and one to
// finish. It is not cryptographic. Saved files depend on it, so its values must never change.
class Hasher {
 public:
  explicit Hasher(std::uint64_t seed)
      : low_secret_(detail::remix(detail::remix(seed))), high_secret_(detail::remix(low_secret_)) {}

  // Returns the hash of a key of any length.
  std::uint64_t operator()(std::string_view key) const {
    if (!detail::has_length_between<4, 16>(key)) [[unlikely]]
      return of_unusual_length(key);
    return of_short_key(key);
  }

  // Hashes 16 bytes with one multiplication. That is enough to pick a table's buckets, but not to
  // draw a filter's many bits from.
  std::uint64_t quick(detail::Words words) const {
    return detail::fold(words.low ^ low_secret_, words.high ^ high_secret_);
  }

  // Returns what quick() xors the words with, for code that hashes several keys in one vector.
  detail::Words secrets() const { return {low_secret_, high_secret_}; }

 private:
  std::uint64_t of_short_key(std::string_view key) const {
    return detail::fold(quick(detail::short_key_words(key.data(), key.size())) ^ key.size(),
                        detail::kGolden);
  }

  std::uint64_t of_unusual_length(std::string_view key) const {
    if (key.size() < 4) return of_short_key(key);
    std::uint64_t state = high_secret_;
    detail::for_each_piece(key.size(), [&](std::size_t at) {
      const auto words = detail::load<detail::Words>(key.data() + at);
      state = detail::fold(words.low ^ low_secret_, words.high ^ state);
    });
    return detail::fold(state ^ key.size(), detail::kGolden);
  }

  std::uint64_t low_secret_;
  std::uint64_t high_secret_;
};

}  // namespace memberbench

#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "../../hash.h"

namespace memberbench::detail {

// A Bloom filter over hashes, with three bits in one word each. At a byte a key it stops 96% of
// the absent ones. Without any words it is off, and must not be asked.
class Sieve {
 public:
  explicit Sieve(std::size_t bytes)
      : words_(bytes / sizeof(std::uint64_t)), count_(words_.size()) {}

  bool is_on() const { return count_ != 0; }
  void clear() { std::ranges::fill(words_, 0); }

  void add(std::uint64_t hash) {
    const auto bit = [hash](int field) { return std::uint64_t{1} << position(hash, field); };
    words_[reduce(hash, count_)] |= bit(0) | bit(1) | bit(2);
  }

  bool passes(std::uint64_t hash) const {
    const std::uint64_t word = words_[reduce(hash, count_)];
    return (word >> position(hash, 0) & word >> position(hash, 1) & word >> position(hash, 2) &
            1) != 0;
  }

 private:
  static unsigned position(std::uint64_t hash, int field) {
    return std::rotr(hash, 1 + 6 * field) & 63;
  }

  std::vector<std::uint64_t> words_;
  std::size_t count_;
};

}  // namespace memberbench::detail

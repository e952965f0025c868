#pragma once

#include <bit>
#include <cstdint>

#include "../../hash.h"
#include "../storage/buffer.h"

namespace memberbench::detail {

// A Bloom filter over hashes, with three bits in one word each. At a byte a key it stops 96% of
// the absent ones. Without any words it is off, and must not be asked.
struct Sieve {
  bool is_on() const { return words.size() != 0; }

  void add(std::uint64_t hash) {
    const auto bit = [hash](int field) { return std::uint64_t{1} << position(hash, field); };
    words.writable()[reduce(hash, words.size())] |= bit(0) | bit(1) | bit(2);
  }

  bool passes(std::uint64_t hash) const {
    const std::uint64_t word = words[reduce(hash, words.size())];
    return (word >> position(hash, 0) & word >> position(hash, 1) & word >> position(hash, 2) &
            1) != 0;
  }

  Buffer<std::uint64_t> words;

 private:
  static unsigned position(std::uint64_t hash, int field) {
    return std::rotr(hash, 1 + 6 * field) & 63;
  }
};

}  // namespace memberbench::detail

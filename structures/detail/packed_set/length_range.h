#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "../../hash.h"
#include "../../pipeline.h"
#include "../bytes.h"
#include "../simd/inlining.h"

namespace memberbench::detail {

// How a TaggedTable hashes, compares and copies keys, with no branch on their length. kMost stands
// for a range of lengths: 15 for 4 to 15 bytes, and then 32, 64 or 128. In those three, the first
// and the last kMost / 2 bytes cover a key.
//
// kMost may also be 8, for keys of just that length. That gives the same hash as 15 does, in fewer
// instructions.
template <std::size_t kMost>
struct LengthRange {
  static constexpr bool kIsWord = kMost == 8;
  static constexpr bool kIsShort = kMost < 16;

  // Returns the length, which for a word is a constant.
  static std::size_t known(std::size_t length) { return kIsWord ? 8 : length; }

  // The keys of a table have one length, so it need not be mixed in. Without the last
  // multiplication, one seed in twenty would put sequential keys in clumps.
  static std::uint64_t hash(std::string_view key, const Hasher& hasher, const Hasher& for_end) {
    if (kIsWord) return hasher.quick({word(key.data()), word(key.data())}) * kGolden;
    if (kIsShort) return hasher.quick(four_pieces_as_words(key.data(), key.size())) * kGolden;
    const char* const last_half = key.data() + key.size() - kMost / 2;
    return (hash_half(key.data(), hasher) ^ hash_half(last_half, for_end)) * kGolden;
  }

  // Returns whether a slot holds the key. No branch waits for the slot.
  template <class Simd>
  MEMBERBENCH_INLINE static bool holds(const char* slot, std::string_view key) {
    if (kIsWord) return word(slot) == word(key.data());
    if (kIsShort) return Simd::same_short_key(slot, key.data(), key.size());
    if (kMost == 32) {
      const auto difference = [&](std::size_t at) {
        return load<Bytes16>(slot + at) ^ load<Bytes16>(key.data() + at);
      };
      return Simd::is_zero(difference(0) | difference(key.size() - 16));
    }
    const std::size_t last = key.size() - 32;
    std::uint32_t matches = Simd::match_32_bytes(slot, key.data()) &
                            Simd::match_32_bytes(slot + last, key.data() + last);
    if (kMost > 64) {
      matches &= Simd::match_32_bytes(slot + 32, key.data() + 32) &
                 Simd::match_32_bytes(slot + last - 32, key.data() + last - 32);
    }
    return matches == UINT32_MAX;
  }

  static void copy(char* slot, std::string_view key) {
    const auto copy_piece = [=](std::size_t at) {
      std::memcpy(slot + at, key.data() + at, kIsShort ? 4 : kMost / 2);
    };
    copy_piece(0);
    if (!kIsShort) return copy_piece(key.size() - kMost / 2);
    const std::size_t step = (key.size() >> 3) << 2;  // as in four_pieces()
    copy_piece(step);
    copy_piece(key.size() - step - 4);
    copy_piece(key.size() - 4);
  }

  // Prefetches a slot, and about two more after it.
  static void prefetch_from(const char* slot) {
    prefetch(slot);
    if (!kIsWord) prefetch(slot + (kIsShort ? kCacheLine / 2 : kCacheLine));
    if (kMost > 32) prefetch(slot + 2 * kCacheLine);
  }

  // Prefetches just one slot.
  static void prefetch_one(const char* slot, std::size_t length) {
    prefetch(slot);
    if (kMost > 64) prefetch(slot + kCacheLine);
    if (!kIsWord) prefetch(slot + length - 1);
  }

 private:
  static std::uint64_t word(const char* bytes) { return load<std::uint64_t>(bytes); }

  static std::uint64_t hash_half(const char* bytes, const Hasher& hasher) {
    std::uint64_t hash = 0;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < kMost / 2; at += 16)
      hash = hasher.quick({word(bytes + at), word(bytes + at + 8) ^ hash});
    return hash;
  }
};

using WordRange = LengthRange<8>;

// Calls a lambda of the form []<class Range>() {...} with the LengthRange of a length.
template <class Work>
auto with_range_of(std::size_t length, Work work) {
  if (length < 16) return work.template operator()<LengthRange<15>>();
  if (length <= 32) return work.template operator()<LengthRange<32>>();
  if (length <= 64) return work.template operator()<LengthRange<64>>();
  return work.template operator()<LengthRange<128>>();
}

}  // namespace memberbench::detail

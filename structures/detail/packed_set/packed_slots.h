#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "../../hash.h"
#include "../bytes.h"
#include "../simd/inlining.h"
#include "slot_table.h"

namespace memberbench::detail {

// How a CuckooSet turns keys into 16-byte slots, and back.
//
// The low four bits of a slot's high word are the length of a short key (1 to 15 bytes), whose
// bytes fill the rest. For any other key they are 0: the low word is its hash, made odd so as never
// to look free, and the high word is its offset in the arena << 24 | its length << 8.
struct PackedSlots {
  using Slot = SlotTable::Slot;

  struct Probe {
    Slot slot;  // for a long key, without the offset
    std::uint64_t hash;
  };

  static constexpr std::uint64_t kLengthBits = 0x0f;
  static constexpr int kOffsetShift = 24;
  static constexpr Slot kAllButOffset{~std::uint64_t{0}, 0xffff00 | kLengthBits};

  static bool is_short(std::string_view key) { return has_length_between<1, 15>(key); }
  // Short keys of these lengths become a slot without any further branch.
  static bool fits_fast_path(std::string_view key) { return has_length_between<4, 15>(key); }
  static bool is_taken(Slot slot) { return (slot[0] | (slot[1] & kLengthBits)) != 0; }
  static bool is_long(Slot slot) { return (slot[1] & kLengthBits) == 0 && slot[0] != 0; }

  static std::size_t offset_of(Slot slot) { return slot[1] >> kOffsetShift; }
  static std::size_t long_length(Slot slot) { return static_cast<std::uint16_t>(slot[1] >> 8); }

  // Returns the length of a slot's key, or 0 for a free slot.
  static std::size_t length_of(Slot slot) {
    const std::size_t short_length = slot[1] & kLengthBits;
    return short_length != 0 ? short_length : long_length(slot);
  }

  // Puts the key of a short slot together in `room`, and returns it. For any other it is empty.
  static std::string_view short_key(Slot slot, std::array<char, 16>& room) {
    const std::size_t size = slot[1] & kLengthBits;
    const auto pieces = std::bit_cast<std::array<std::uint32_t, 4>>(slot);
    const std::size_t step = (size >> 3) << 2;
    // The third piece goes first, so that others cover the byte that has become the size.
    if (size >= 4) {
      store(&room[size - step - 4], pieces[2]);
      store(&room[step], pieces[1]);
      store(&room[size - 4], pieces[3]);
    }
    store(room.data(), pieces[0]);
    return {room.data(), size};
  }

  template <class Simd>
  MEMBERBENCH_INLINE Probe locate_fast(std::string_view key) const {
    return with_hash(Simd::pieces_with_size(key.data(), key.size()));
  }

  template <class Simd>
  MEMBERBENCH_INLINE Probe locate(std::string_view key) const {
    if (fits_fast_path(key)) [[likely]]
      return locate_fast<Simd>(key);
    if (is_short(key))
      return with_hash(Slot{short_key_words(key.data(), key.size()).low, key.size()});
    const std::uint64_t hash = hasher(key) | 1;
    return {Slot{hash, key.size() << 8}, hash};
  }

  struct Census {
    std::size_t keys = 0;
    std::size_t long_bytes = 0;
    std::size_t arena_end = 0;  // No long key goes beyond this.
  };

  // Counts what the buckets hold. It takes no branch, since it reads the whole of an opened file.
  MEMBERBENCH_INLINE static Census census_of(std::span<const SlotTable::Bucket> buckets) {
    Census census;
    for (const SlotTable::Bucket& bucket : buckets) {
      for (const Slot slot : bucket.slots) {
        const bool has_length = (slot[1] & kLengthBits) != 0;
        const std::size_t if_long = -(std::size_t{!has_length} & std::size_t{slot[0] != 0});
        census.keys += is_taken(slot);
        census.long_bytes += long_length(slot) & if_long;
        census.arena_end =
            std::max(census.arena_end, (offset_of(slot) + long_length(slot)) & if_long);
      }
    }
    return census;
  }

  // Returns the function with which a SlotTable finds the hash of a slot.
  auto hash_of() const {
    return [this](Slot slot) {
      const std::array<std::uint64_t, 2> both{slot[0], with_hash(slot).hash};
      return both[(slot[1] & kLengthBits) != 0];
    };
  }

  Hasher hasher;

 private:
  Probe with_hash(Slot slot) const { return {slot, hasher.quick({slot[0], slot[1]})}; }
};

}  // namespace memberbench::detail

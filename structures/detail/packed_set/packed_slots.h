#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "../../hash.h"
#include "../bytes.h"
#include "../simd/slot_matcher.h"
#include "slot_table.h"

namespace memberbench::detail {

// How a PackedSet turns keys into 16-byte slots, and the arena for those too long to be one.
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
  static bool is_long(Slot slot) { return (slot[1] & kLengthBits) == 0 && slot[0] != 0; }

  Probe locate_fast(std::string_view key) const {
    return with_hash(pieces_with_size(key.data(), key.size()));
  }

  Probe locate(std::string_view key) const {
    if (fits_fast_path(key)) [[likely]]
      return locate_fast(key);
    if (is_short(key))
      return with_hash(Slot{short_key_words(key.data(), key.size()).low, key.size()});
    const std::uint64_t hash = hasher(key) | 1;
    return {Slot{hash, key.size() << 8}, hash};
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

// The bytes of a PackedSet's long keys, end to end.
class KeyArena {
 public:
  using Slot = PackedSlots::Slot;

  std::string_view key_of(Slot slot) const {
    return {bytes_.data() + (slot[1] >> PackedSlots::kOffsetShift),
            static_cast<std::uint16_t>(slot[1] >> 8)};
  }

  // Returns the slot with the offset that the next key will get.
  Slot point_at_end(Slot slot) const {
    return Slot{slot[0], (slot[1] & ((1U << PackedSlots::kOffsetShift) - 1)) |
                             bytes_.size() << PackedSlots::kOffsetShift};
  }

  void append(std::string_view key) { bytes_.insert(bytes_.end(), key.begin(), key.end()); }
  void forget(std::string_view key) { garbage_ += key.size(); }
  void reserve(std::size_t bytes) { bytes_.reserve(bytes); }
  void shrink_to_fit() { bytes_.shrink_to_fit(); }
  bool has_room(std::string_view key) const {
    return bytes_.size() + key.size() <= bytes_.capacity();
  }

  // Erased keys are dropped once that is worth a walk through the whole table.
  [[gnu::noinline]] void make_room(std::string_view key, SlotTable& table) {
    if (garbage_ < std::max(bytes_.size() / 4, table.bucket_count()))
      return reserve(2 * bytes_.size() + key.size());
    KeyArena live;
    live.reserve(2 * (bytes_.size() - garbage_) + key.size());
    for (SlotTable::Bucket& bucket : table.buckets()) {
      for (Slot& slot : bucket.slots) {
        if (!PackedSlots::is_long(slot)) continue;
        const std::string_view moving = key_of(slot);
        slot = live.point_at_end(slot);
        live.append(moving);
      }
    }
    *this = std::move(live);
  }

 private:
  std::vector<char> bytes_;
  std::size_t garbage_ = 0;
};

}  // namespace memberbench::detail

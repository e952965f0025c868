#pragma once

// The three ways in which a ConcurrentSet turns keys into slots, and back. A slot is one or two
// pieces of 16 bytes, and its last piece is all zeros only if it is free. Each format has:
//
//   probe<Simd>(key)    the slot to look for, and its hash
//   hash_of(slot)       the same hash, of which bits 17 to 63 are used
//   key_of(slot, room)  the key, which may be put together in `room`
//   Blocks              where the bytes of keys go if they are not in the slots

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "../../hash.h"
#include "../packed_set/packed_slots.h"
#include "key_blocks.h"

namespace memberbench::detail {

template <std::size_t kPieces>
struct SlotProbe {
  std::array<Vector16, kPieces> slot;
  std::uint64_t hash;
};

struct NoBlocks {
  static std::size_t memory_bytes() { return 0; }
};

// A key of up to 15 bytes has the slot that it has in a PackedSet.
struct ShortKeys {
  using Slot = std::array<Vector16, 1>;
  using Room = std::array<char, 16>;
  using Blocks = NoBlocks;

  template <class Simd>
  MEMBERBENCH_INLINE SlotProbe<1> probe(std::string_view key) const {
    const PackedSlots::Probe packed = PackedSlots{hasher}.locate<Simd>(key);
    return key.empty() ? SlotProbe<1>{kEmptyKey, hash_of(kEmptyKey)}
                       : SlotProbe<1>{{packed.slot}, packed.hash};
  }

  std::uint64_t hash_of(const Slot& slot) const { return hasher.quick({slot[0][0], slot[0][1]}); }

  static std::string_view key_of(const Slot& slot, Room& room) {
    return PackedSlots::short_key(slot[0], room);
  }

  static constexpr Slot kEmptyKey{Vector16{1, 0}};
  Hasher hasher;
};

// A key of 16 to 31 bytes is its first 16 bytes and its last 16. The two overlap, so the length can
// take the place of the second piece's first byte.
struct MediumKeys {
  using Slot = std::array<Vector16, 2>;
  using Room = std::array<char, 32>;
  using Blocks = NoBlocks;

  template <class Simd>
  MEMBERBENCH_INLINE SlotProbe<2> probe(std::string_view key) const {
    const Vector16 last = load<Vector16>(key.data() + key.size() - 16) & ~Vector16{0xff, 0};
    const Slot slot{load<Vector16>(key.data()), last | Vector16{key.size(), 0}};
    return {slot, hash_of(slot)};
  }

  std::uint64_t hash_of(const Slot& slot) const {
    return hasher.quick({slot[1][0], slot[1][1] ^ hasher.quick({slot[0][0], slot[0][1]})});
  }

  static std::string_view key_of(const Slot& slot, Room& room) {
    const std::size_t length = slot[1][0] & 0xff;
    store(&room[length - 16], slot[1]);
    store(room.data(), slot[0]);
    return {room.data(), length};
  }

  Hasher hasher;
};

// A longer key lies in a block. Its slot's first word has 47 bits of its hash, a bit that is always
// set, and its length. The second is the block's address, which a probe lacks.
struct LongKeys {
  using Slot = std::array<Vector16, 1>;
  struct Room {};
  using Blocks = KeyBlocks;

  static constexpr Vector16 kAllButAddress{~std::uint64_t{0}, 0};

  template <class Simd>
  MEMBERBENCH_INLINE SlotProbe<1> probe(std::string_view key) const {
    const std::uint64_t word = hasher(key) << 17 | 1 << 16 | key.size();
    return {{Vector16{word, 0}}, word};
  }

  static std::uint64_t hash_of(const Slot& slot) { return slot[0][0]; }

  static std::string_view key_of(const Slot& slot, Room& /*room*/) {
    return {reinterpret_cast<const char*>(block_of(slot[0])), slot[0][0] & kMaxKeyLength};
  }

  static std::uint64_t* block_of(Vector16 piece) {
    return std::bit_cast<std::uint64_t*>(std::uint64_t{piece[1]});
  }

  Hasher hasher;
};

}  // namespace memberbench::detail

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>

#include "../../pipeline.h"
#include "../bytes.h"
#include "../hashing/cuckoo.h"
#include "../hashing/line_for.h"
#include "../simd/dispatch.h"
#include "../storage/buffer.h"
#include "../storage/file_reader.h"
#include "../storage/file_writer.h"

namespace memberbench::detail {

// The cuckoo table under a CuckooSet: buckets of four 16-byte slots, one cache line each. Where
// slots have to move, the caller supplies `hash_of`, which gives a slot's hash.
//
// A slot is in the first or the second bucket of its hash. All zeros is a free slot. Bits 4 to 7
// of each slot's high word belong to the bucket: one of these 16 is set for each slot that ever
// had to go to its second bucket, so most searches can stop at the first.
class SlotTable {
 public:
  using Slot = Vector16;

  static constexpr std::size_t kSlots = kCuckooSlots;
  static constexpr Slot kSpillBits{0, 0xf0};

  struct alignas(kCacheLine) Bucket {
    Slot slots[kSlots];

    template <class Simd>
    MEMBERBENCH_INLINE unsigned match(Slot wanted) const {
      return Simd::match_slots(slots, wanted, ~kSpillBits);
    }
    Slot get(std::size_t i) const { return slots[i] & ~kSpillBits; }
    void put(std::size_t i, Slot slot) { slots[i] = slot | (slots[i] & kSpillBits); }

    bool spilled(std::uint64_t hash) const {
      return (load<std::uint8_t>(spill_byte(hash)) >> spill_bit(hash) & 1) != 0;
    }
    void note_spill(std::uint64_t hash, bool spills) {
      *const_cast<std::uint8_t*>(spill_byte(hash)) |=
          static_cast<std::uint8_t>(unsigned{spills} << spill_bit(hash));
    }

   private:
    const std::uint8_t* spill_byte(std::uint64_t hash) const {
      return reinterpret_cast<const std::uint8_t*>(slots) + (hash & 0x30) + 8;
    }
    static unsigned spill_bit(std::uint64_t hash) { return (hash >> 1 & 3) | 4; }
  };

  using Place = CuckooPlace<const Bucket*>;

  // A default table is empty, and borrows its buckets.
  SlotTable() : SlotTable(Buffer<Bucket>::zeros<2>()) {}
  explicit SlotTable(std::size_t buckets) : SlotTable(Buffer<Bucket>(buckets)) {}

  // Borrows the array of a file. Any contents are safe to search and to change.
  explicit SlotTable(FileReader& file) : SlotTable(file.array<Bucket>()) {
    file.require(bytes_ > 0);
  }
  void write(FileWriter& file) const { file.array(buckets()); }

  // It must be called before a table that borrows its array is changed.
  void own() { buckets_.own(); }
  void clear() { buckets_.clear(); }
  std::size_t memory_bytes() const { return buckets_.memory_bytes(); }

  // Returns whether the buckets fit in a core's own cache.
  bool is_small() const { return bytes_ < 256 << 10; }

  std::span<const Bucket> buckets() const { return buckets_.items(); }
  std::span<Bucket> writable_buckets() { return buckets_.writable(); }
  std::size_t bucket_count() const { return bytes_ / sizeof(Bucket); }

  const Bucket& first(std::uint64_t hash) const { return line_for(hash, buckets_.data(), bytes_); }
  const Bucket& second(std::uint64_t hash) const { return either(hash, true); }
  const Bucket& either(std::uint64_t hash, bool is_second) const {
    return first(std::rotl(hash, 32 * is_second));
  }

  template <class Simd>
  MEMBERBENCH_INLINE bool holds(Slot slot, std::uint64_t hash) const {
    return Simd::any_slot(first(hash).slots, second(hash).slots, slot, ~kSpillBits);
  }

  // Returns a bit for each slot that matches: four for the first bucket, then four for the second.
  template <class Simd>
  MEMBERBENCH_INLINE unsigned match(Slot wanted, std::uint64_t hash,
                                    Slot mask = ~kSpillBits) const {
    return Simd::match_slots(first(hash).slots, second(hash).slots, wanted, mask);
  }

  // Returns the place that the lowest set bit of `matches`, a result of match(), stands for.
  Place place(unsigned matches, std::uint64_t hash) const {
    const unsigned i = lowest_set_bit(matches);
    return {&either(hash, i >= kSlots), i % kSlots};
  }

  Slot slot(unsigned matches, std::uint64_t hash) const {
    const Place at = place(matches, hash);
    return at.bucket->get(at.slot);
  }

  void prefetch_both(std::uint64_t hash) const {
    prefetch(&first(hash));
    prefetch(&second(hash));
  }

  // Prefetches where the slots of a hash's first bucket could move to.
  template <class HashOf>
  void prefetch_moves(std::uint64_t hash, HashOf hash_of) const {
    std::array<const Bucket*, kSlots> targets;
    for (std::size_t i = 0; i < kSlots; ++i) targets[i] = other({&first(hash), i}, hash_of);
    for (const Bucket* target : targets) prefetch(target);
  }

  // Adds a slot if its first bucket alone shows that it is new and has room for it.
  template <class Simd>
  MEMBERBENCH_INLINE bool add_to_first_bucket(Slot slot, std::uint64_t hash) {
    prefetch(&second(hash));
    Bucket& home = writable(first(hash));
    const unsigned free = home.match<Simd>(Slot{});
    if (free == 0 || (home.match<Simd>(slot) | unsigned{home.spilled(hash)}) != 0) [[unlikely]]
      return false;
    home.slots[lowest_set_bit(free)] ^= slot;
    return true;
  }

  // Adds a slot, moving others if need be. Returns false, with nothing moved, if there is no way.
  template <class Simd, class HashOf>
  MEMBERBENCH_INLINE bool add(Slot slot, std::uint64_t hash, HashOf hash_of) {
    const unsigned free = match<Simd>(Slot{}, hash);
    if (free == 0) [[unlikely]]
      return add_by_moving(slot, hash, hash_of);
    toggle<Simd>(free, slot, hash);
    writable(first(hash)).note_spill(hash, free % (1 << kSlots) == 0);
    return true;
  }

  // Frees the slot at the lowest bit of `matches`, which holds `slot`.
  void remove(unsigned matches, Slot slot, std::uint64_t hash) {
    toggle<CompiledSimd>(matches, slot, hash);
  }

  // Returns the same slots in twice the buckets. Bucket b's slots all belong in 2b and 2b + 1, so
  // this is one pass in order, and cannot fail. Those that had spilled then go to their first
  // bucket if they can.
  template <class HashOf>
  [[gnu::noinline]] MEMBERBENCH_FLATTEN SlotTable doubled(HashOf hash_of) const {
    SlotTable wider(Buffer<Bucket>::uninitialised(2 * bucket_count()));
    // Left uninitialised, so that only the pages in use are ever faulted in.
    const auto spilled = std::make_unique_for_overwrite<Slot*[]>(bucket_count() * kSlots + 1);
    std::size_t spills = 0;
    Bucket* pair = wider.writable_buckets().data();
    for (const Bucket& bucket : buckets()) {
      pair[0] = pair[1] = {};
      for (std::size_t i = 0; i < kSlots; ++i) {
        const Slot slot = bucket.get(i);
        const std::uint64_t hash = hash_of(slot);
        const bool away = &first(hash) != &bucket;
        Bucket& half =
            pair[(&wider.either(hash, away) - pair) & 1];  // either will do for a free slot
        half.slots[i] = slot;
        spilled[spills] = &half.slots[i];
        spills += away & ((slot[0] | slot[1]) != 0);
      }
      pair += 2;
    }
    pipeline(
        spills, [&](std::size_t i) { return hash_of(*spilled[i] & ~kSpillBits); },
        [&](std::uint64_t hash) { prefetch(&wider.first(hash)); },
        [&](std::size_t i, std::uint64_t hash) {
          const Slot slot = *spilled[i] & ~kSpillBits;
          *spilled[i] &= kSpillBits;
          wider.move_in(wider.place(wider.match<CompiledSimd>(Slot{}, hash), hash), slot, hash);
        });
    return wider;
  }

 private:
  explicit SlotTable(Buffer<Bucket> lines)
      : buckets_(std::move(lines)), bytes_(buckets().size_bytes()) {}

  Bucket& writable(const Bucket& bucket) { return buckets_.writable(bucket); }

  template <class HashOf>
  const Bucket* other(Place at, HashOf hash_of) const {
    const std::uint64_t hash = hash_of(at.bucket->get(at.slot));
    return &either(hash, &first(hash) == at.bucket);
  }

  template <class Simd>
  MEMBERBENCH_INLINE void toggle(unsigned matches, Slot slot, std::uint64_t hash) {
    Simd::toggle_slot(writable(first(hash)).slots, writable(second(hash)).slots, matches, slot);
  }

  void move_in(Place to, Slot slot, std::uint64_t hash) {
    Bucket& home = writable(first(hash));
    writable(*to.bucket).put(to.slot, slot);
    home.note_spill(hash, to.bucket != &home);
  }

  template <class HashOf>
  bool add_by_moving(Slot slot, std::uint64_t hash, HashOf hash_of) {
    return with_best_simd([=, this]<class Simd>() {
      const auto hole = free_a_slot(
          &first(hash), &second(hash), [&](Place at) { return other(at, hash_of); },
          [](const Bucket* bucket) { return bucket->match<Simd>(Slot{}); },
          [&](Place from, Place to) {
            const Slot moving = from.bucket->get(from.slot);
            move_in(to, moving, hash_of(moving));
          });
      if (hole) move_in(*hole, slot, hash);
      return hole.has_value();
    });
  }

  Buffer<Bucket> buckets_;
  std::size_t bytes_;  // of the buckets, kept so that lookups need not work it out
};

}  // namespace memberbench::detail

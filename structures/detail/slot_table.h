#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "memberbench/structures/detail/hash.h"
#include "memberbench/structures/detail/simd.h"

namespace memberbench::detail {

// The cuckoo table under a PackedSet: buckets of four 16-byte slots, one cache line each.
//
// A slot is in the first or the second bucket of its hash. All zeros is a free slot. Bits 4 to 7
// of each slot's high word belong to the bucket: one of these 16 is set for each slot that ever
// had to go to its second bucket, so most searches can stop at the first.
class SlotTable {
 public:
  using Slot = Vector16;

  static constexpr std::size_t kSlots = 4;
  static constexpr Slot kSpillBits{0, 0xf0};

  struct alignas(kCacheLine) Bucket {
    Slot slots[kSlots]{};

    unsigned match(Slot wanted, Slot mask = ~kSpillBits) const {
      return SlotMatcher(wanted, mask).which(slots);
    }
    unsigned free() const { return match(Slot{}); }
    Slot get(std::size_t i) const { return slots[i] & ~kSpillBits; }
    void put(std::size_t i, Slot slot) { slots[i] = slot | (slots[i] & kSpillBits); }

    bool spilled(std::uint64_t hash) const {
      return (slots[hash >> 1 & 3][1] >> (4 + (hash >> 3 & 3)) & 1) != 0;
    }
    void note_spill(std::uint64_t hash, bool spills) {
      slots[hash >> 1 & 3] |= Slot{0, std::uint64_t{spills} << (4 + (hash >> 3 & 3))};
    }
  };

  explicit SlotTable(std::size_t buckets) : buckets_(buckets), bytes_(buckets * sizeof(Bucket)) {}

  std::span<Bucket> buckets() { return buckets_; }
  std::size_t bucket_count() const { return buckets_.size(); }

  const Bucket& first(std::uint64_t hash) const { return line_for(hash, buckets_.data(), bytes_); }
  const Bucket& second(std::uint64_t hash) const { return first(std::rotl(hash, 32)); }
  const Bucket& either(std::uint64_t hash, bool is_second) const {
    return first(std::rotl(hash, 32 * is_second));
  }
  Bucket& writable(const Bucket& bucket) { return buckets_[&bucket - buckets_.data()]; }

  void prefetch_both(std::uint64_t hash) const {
    prefetch(&first(hash));
    prefetch(&second(hash));
  }

  // Adds a slot, moving others if need be. Returns false, with nothing moved, if there is no way.
  template <class HashOf>
  bool add(Slot slot, std::uint64_t hash, HashOf hash_of) {
    const unsigned free = first(hash).free() | second(hash).free() << kSlots;
    if (free == 0) [[unlikely]]
      return add_by_moving(slot, hash, hash_of);
    const unsigned place = std::countr_zero(free);
    move_in(either(hash, place >= kSlots), place % kSlots, slot, hash);
    return true;
  }

 private:
  void move_in(const Bucket& bucket, std::size_t place, Slot slot, std::uint64_t hash) {
    writable(bucket).put(place, slot);
    writable(first(hash)).note_spill(hash, &bucket != &first(hash));
  }

  // Breadth first, for the shortest chain of moves that ends at a free slot (Li, Andersen,
  // Kaminsky and Freedman, 2014). Step s leads on to steps 2 + 4s to 5 + 4s, one for each slot.
  template <class HashOf>
  [[gnu::noinline, gnu::flatten]] bool add_by_moving(Slot slot, std::uint64_t hash,
                                                     HashOf hash_of) {
    struct Step {
      const Bucket* bucket;
      std::uint64_t hash;  // of the slot that would move into it
    };
    constexpr std::size_t kSteps = 2 + 8 + 32 + 128 + 512;
    std::array<Step, kSteps> steps;
    steps[0] = {&first(hash), hash};
    steps[1] = {&second(hash), hash};
    for (std::size_t parent = 0, end = 2; end < kSteps; ++parent) {
      const Bucket& full = *steps[parent].bucket;
      for (std::size_t i = 0; i < kSlots; ++i) {
        const std::uint64_t moving = hash_of(full.get(i));
        steps[end++] = {&either(moving, &first(moving) == &full), moving};
      }
      // No branch between these, so that their cache misses overlap.
      unsigned free = 0;
      for (std::size_t i = 0; i < kSlots; ++i)
        free |= steps[end - kSlots + i].bucket->free() << kSlots * i;
      if (free == 0) continue;

      std::size_t step = end - kSlots + std::countr_zero(free) / kSlots;
      std::size_t place = std::countr_zero(free) % kSlots;
      for (; step >= 2; step = (step - 2) / kSlots) {
        const std::size_t from = (step - 2) % kSlots;
        move_in(*steps[step].bucket, place, steps[(step - 2) / kSlots].bucket->get(from),
                steps[step].hash);
        place = from;
      }
      move_in(*steps[step].bucket, place, slot, hash);
      return true;
    }
    return false;
  }

  std::vector<Bucket> buckets_;
  std::size_t bytes_;  // of the buckets, kept so that lookups need not work it out
};

}  // namespace memberbench::detail

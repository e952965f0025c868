#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "memberbench/structures/detail/cuckoo.h"
#include "memberbench/structures/detail/hash.h"
#include "memberbench/structures/detail/sieve.h"
#include "memberbench/structures/detail/simd.h"

namespace memberbench::detail {

// The cuckoo table under a PackedSet: buckets of four 16-byte slots, one cache line each.
//
// A slot is in the first or the second bucket of its hash. All zeros is a free slot. Bits 4 to 7
// of each slot's high word belong to the bucket: one of these 16 is set for each slot that ever
// had to go to its second bucket, so most searches can stop at the first.
//
// A table too large for the cache, but not by far, has a sieve of its hashes that does fit. Most
// searches for absent keys end there, as they do in the tags of a Swiss table.
class SlotTable {
 public:
  using Slot = Vector16;

  static constexpr std::size_t kSlots = kCuckooSlots;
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

  explicit SlotTable(std::size_t buckets)
      : buckets_(buckets),
        bytes_(buckets * sizeof(Bucket)),
        sieve_(!is_small() && bytes_ <= kSieveUpTo ? buckets * kSlots : 0) {}

  // Whether the buckets fit in a core's own cache.
  bool is_small() const { return bytes_ < 256 << 10; }
  const Sieve& sieve() const { return sieve_; }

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

  // A bit for each free slot of the first bucket, then for each of the second.
  unsigned vacancies(std::uint64_t hash) const {
    return first(hash).free() | second(hash).free() << kSlots;
  }

  // Prefetches where the slots of a hash's first bucket could move to.
  template <class HashOf>
  void prefetch_moves(std::uint64_t hash, HashOf hash_of) const {
    std::array<const Bucket*, kSlots> targets;
    for (std::size_t i = 0; i < targets.size(); ++i) targets[i] = &other(first(hash), i, hash_of);
    for (const Bucket* target : targets) prefetch(target);
  }

  // The sieve cannot forget one hash, so it is made anew once a third of what it holds is stale.
  template <class HashOf>
  void remove(const Bucket& bucket, std::size_t place, HashOf hash_of) {
    writable(bucket).put(place, Slot{});
    if (!sieve_.is_on() || ++stale_ < buckets_.size() * kSlots / 2) return;
    stale_ = 0;
    sieve_.clear();
    for (const Bucket& each : buckets_) {
      for (std::size_t i = 0; i < kSlots; ++i) sieve_.add(hash_of(each.get(i)));
    }
  }

  // Adds a slot, moving others if need be. Returns false, with nothing moved, if there is no way.
  template <class HashOf>
  bool add(Slot slot, std::uint64_t hash, HashOf hash_of) {
    if (sieve_.is_on()) sieve_.add(hash);
    const unsigned free = vacancies(hash);
    if (free == 0) [[unlikely]]
      return add_by_moving(slot, hash, hash_of);
    const unsigned place = std::countr_zero(free);
    move_in(either(hash, place >= kSlots), place % kSlots, slot, hash);
    return true;
  }

 private:
  static constexpr std::size_t kSieveUpTo = 80 << 20;  // beyond it the sieve is out of cache too

  template <class HashOf>
  const Bucket& other(const Bucket& bucket, std::size_t place, HashOf hash_of) const {
    const std::uint64_t hash = hash_of(bucket.get(place));
    return either(hash, &first(hash) == &bucket);
  }

  void move_in(const Bucket& bucket, std::size_t place, Slot slot, std::uint64_t hash) {
    writable(bucket).put(place, slot);
    writable(first(hash)).note_spill(hash, &bucket != &first(hash));
  }

  template <class HashOf>
  [[gnu::noinline, gnu::flatten]] bool add_by_moving(Slot slot, std::uint64_t hash,
                                                     HashOf hash_of) {
    using Place = CuckooPlace<const Bucket*>;
    const auto hole = free_a_slot(
        &first(hash), &second(hash), [&](Place at) { return &other(*at.bucket, at.slot, hash_of); },
        [](const Bucket* bucket) { return bucket->free(); },
        [&](Place from, Place to) {
          const Slot moving = from.bucket->get(from.slot);
          move_in(*to.bucket, to.slot, moving, hash_of(moving));
        });
    if (hole) move_in(*hole->bucket, hole->slot, slot, hash);
    return hole.has_value();
  }

  std::vector<Bucket> buckets_;
  std::size_t bytes_;  // of the buckets, kept so that lookups need not work it out
  Sieve sieve_;
  std::size_t stale_ = 0;
};

}  // namespace memberbench::detail

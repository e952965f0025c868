#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "../../hash.h"
#include "../../options.h"
#include "../argument_checks.h"
#include "../bytes.h"
#include "key_arena.h"
#include "length_counts.h"
#include "packed_slots.h"
#include "slot_table.h"

namespace memberbench::detail {

// A set of keys of any lengths: bucketed cuckoo hashing (Pagh and Rodler, 2001; Dietzfelbinger and
// Weidling, 2007) over 16-byte slots, four to a cache line. A key of 1 to 15 bytes is its slot, and
// any other lies in an arena. A lookup reads two buckets, and the arena for a long key.
//
// The calls named `_fast` take only keys for which PackedSlots::fits_fast_path() holds.
class CuckooSet {
 public:
  CuckooSet() = default;

  CuckooSet(std::size_t keys, std::size_t arena_bytes, std::uint64_t seed)
      : CuckooSet(Table(keys * 100 / (kBuiltLoad * Table::kSlots) + 2), arena_bytes, seed) {}

  CuckooSet(FileReader& file, std::uint64_t seed) : seed_(seed), table_(file) {
    if (file.version() == 1) file.array<std::uint64_t>();  // a filter that only saved time
    arena_ = KeyArena(file);
    const auto census =
        with_best_simd([this]<class Simd>() { return Slots::census_of(table_.buckets()); });
    file.require(census.arena_end <= arena_.size() && census.long_bytes <= arena_.size());
    size_ = census.keys;
  }

  // Returns whether the arena still has the bytes of an erased key.
  bool has_garbage() const { return arena_.live_bytes() < arena_.size(); }
  CuckooSet without_garbage() const { return rebuilt(table_.bucket_count(), seed_); }

  void write(FileWriter& file) const {
    table_.write(file);
    arena_.write(file);
  }

  std::uint64_t seed() const { return seed_; }
  std::size_t size() const { return size_; }
  std::size_t memory_bytes() const { return table_.memory_bytes() + arena_.memory_bytes(); }
  bool is_borrowed() const { return !is_writable(); }
  bool is_small() const { return table_.is_small(); }

  // It reads both buckets at once and takes no branch on them, so later lookups start meanwhile.
  template <class Simd>
  MEMBERBENCH_INLINE bool contains_fast(std::string_view key) const {
    const Probe probe = slots_.locate_fast<Simd>(key);
    return table_.holds<Simd>(probe.slot, probe.hash);
  }

  template <class Simd>
  MEMBERBENCH_INLINE bool contains_any(std::string_view key) const {
    return find_slot<Simd>(key, slots_.locate<Simd>(key)) != 0;
  }

  bool insert_fast(std::string_view key) {
    return insert_short<Compiled>(key, slots_.locate_fast<Compiled>(key));
  }

  [[gnu::noinline]] MEMBERBENCH_FLATTEN bool insert_any(std::string_view key) {
    check_length(key);
    const Probe probe = slots_.locate<Compiled>(key);
    return Slots::is_short(key) ? insert_short<Compiled>(key, probe)
                                : insert_long<Compiled>(key, probe);
  }

  template <class Simd>
  MEMBERBENCH_INLINE void insert_all(Keys keys) {
    // A key whose buckets are both full waits in line while the buckets one move away arrive.
    std::array<const std::string_view*, 8> waiting{};
    std::size_t turn = 0;
    const std::uint64_t first_seed = seed_;
    pipeline<32>(
        keys.size(), [&](std::size_t i) { return slots_.locate<Simd>(keys[i]); },
        [&](const Probe& probe) { table_.prefetch_both(probe.hash); },
        [&](std::size_t i, const Probe& probe) {
          const std::string_view* key = &keys[i];
          if (seed_ == first_seed && table_.match<Simd>(Slot{}, probe.hash) != 0) [[likely]] {
            Slots::is_short(*key) ? insert_short<Simd>(*key, probe)
                                  : insert_long<Simd>(*key, probe);
            return;
          }
          table_.prefetch_moves(probe.hash, slots_.hash_of());
          std::swap(key, waiting[turn++ % waiting.size()]);
          if (key != nullptr) insert_any(*key);
        });
    for (const std::string_view* key : waiting) {
      if (key != nullptr) insert_any(*key);
    }
  }

  bool erase_fast(std::string_view key) { return erase(key, slots_.locate_fast<Compiled>(key)); }

  [[gnu::noinline]] MEMBERBENCH_FLATTEN bool erase_any(std::string_view key) {
    return erase(key, slots_.locate<Compiled>(key));
  }

  // Calls `visit` with each key until it returns false, and returns whether it never did.
  template <class Visit>
  bool for_each(Visit visit) const {
    std::array<char, 16> room;
    for (const Table::Bucket& bucket : table_.buckets()) {
      for (const Slot slot : bucket.slots) {
        const bool is_long = Slots::is_long(slot);
        const std::string_view key = is_long ? arena_.key_of(slot) : Slots::short_key(slot, room);
        if ((is_long || !key.empty()) && !visit(key)) return false;
      }
    }
    return true;
  }

  LengthCounts length_counts() const {
    LengthCounts counts;
    for (const Table::Bucket& bucket : table_.buckets()) {
      for (const Slot slot : bucket.slots)
        counts.add(Slots::length_of(slot), Slots::is_taken(slot));
    }
    return counts;
  }

  // Makes a new table double early, as one that has doubled before does.
  void expect_growth() { set_limit(kGrowingLoad); }

  void clear() {
    table_.clear();
    arena_ = {};
    size_ = 0;
    set_limit(kHighestLoad);
  }

 private:
  template <class Simd>
  friend class CuckooBatch;
  using Compiled = CompiledSimd;
  using Table = SlotTable;
  using Slot = Table::Slot;
  using Slots = PackedSlots;
  using Probe = Slots::Probe;

  // These are percentages of the slots. An insert into a table over 75% full often has to move
  // other keys, so a table that is growing anyway doubles early.
  static constexpr std::size_t kBuiltLoad = 88;
  static constexpr std::size_t kHighestLoad = 91;
  static constexpr std::size_t kGrowingLoad = 75;

  CuckooSet(Table table, std::size_t arena_bytes, std::uint64_t seed)
      : seed_(seed), table_(std::move(table)), arena_(arena_bytes) {
    set_limit(kHighestLoad);
  }

  // Returns a result of SlotTable::match() whose lowest set bit is the key's slot, or 0 if it is
  // absent.
  template <class Simd>
  MEMBERBENCH_INLINE unsigned find_slot(std::string_view key, const Probe& probe) const {
    if (Slots::is_short(key)) return table_.match<Simd>(probe.slot, probe.hash);
    unsigned matches = table_.match<Simd>(probe.slot, probe.hash, Slots::kAllButOffset);
    // The lengths matched. Taking the caller's lets the comparison's branches resolve early.
    while (matches != 0 && !same_bytes(arena_.key_of(table_.slot(matches, probe.hash)).data(),
                                       key.data(), key.size())) {
      matches &= matches - 1;
    }
    return matches;
  }

  std::size_t keys_at(std::size_t load) const {
    return table_.bucket_count() * Table::kSlots * load / 100;
  }

  void set_limit(std::size_t load) {
    quick_limit_ = keys_at(kGrowingLoad);
    limit_ = keys_at(load);
  }

  bool is_writable() const { return limit_ != 0; }

  [[gnu::noinline]] void make_writable() {
    table_.own();
    arena_.own();
    set_limit(kHighestLoad);
  }

  template <class Simd>
  MEMBERBENCH_INLINE bool insert_short(std::string_view key, const Probe& probe) {
    if (size_ < quick_limit_ && table_.add_to_first_bucket<Simd>(probe.slot, probe.hash)) {
      ++size_;
      return true;
    }
    if (table_.holds<Simd>(probe.slot, probe.hash)) return false;
    return try_add<Simd>(probe.slot, probe.hash) || make_room_and_insert(key);
  }

  template <class Simd>
  MEMBERBENCH_INLINE bool insert_long(std::string_view key, const Probe& probe) {
    if (find_slot<Simd>(key, probe) != 0) return false;
    if (!arena_.has_room(key)) arena_.make_room(key, table_);
    if (!try_add<Simd>(arena_.point_at_end(probe.slot), probe.hash))
      return make_room_and_insert(key);
    arena_.append(key);
    return true;
  }

  template <class Simd>
  MEMBERBENCH_INLINE bool try_add(Slot slot, std::uint64_t hash) {
    if (size_ >= limit_ || !table_.add<Simd>(slot, hash, slots_.hash_of())) [[unlikely]]
      return false;
    ++size_;
    return true;
  }

  bool erase(std::string_view key, const Probe& probe) {
    const unsigned matches = find_slot<Compiled>(key, probe);
    if (matches == 0) return false;
    if (!is_writable()) [[unlikely]]
      make_writable();
    const bool is_short = Slots::is_short(key);
    table_.remove(matches, is_short ? probe.slot : table_.slot(matches, probe.hash), probe.hash);
    if (!is_short) arena_.forget(key);
    --size_;
    return true;
  }

  [[gnu::noinline]] bool make_room_and_insert(std::string_view key) {
    if (!is_writable()) {
      make_writable();
    } else if (size_ >= limit_) {
      table_ = table_.doubled(slots_.hash_of());
      set_limit(kGrowingLoad);
    } else {
      // A table that is stuck below its limit is small and unlucky, or its keys collide under this
      // seed. If it is not even half full, they may have been made to, by one who knows the seed.
      const std::size_t buckets = table_.bucket_count();
      *this = size_ < keys_at(50) ? rebuilt(buckets, random_word())
                                  : rebuilt(buckets + buckets / 16 + 1, seed_ + 1);
    }
    return insert_any(key);
  }

  [[gnu::noinline]] CuckooSet rebuilt(std::size_t buckets, std::uint64_t seed) const {
    CuckooSet fresh(Table(buckets), arena_.live_bytes(), seed);
    for_each([&](std::string_view key) { return fresh.insert_any(key), true; });
    return fresh;
  }

  std::uint64_t seed_ = secret_seed();
  PackedSlots slots_{Hasher(seed_)};
  SlotTable table_;
  KeyArena arena_;
  std::size_t size_ = 0;
  // Below the first limit an insert tries its first bucket alone, and at the second the table
  // doubles. Both are 0 while the arrays may be borrowed, so inserts need no other check for that.
  std::size_t quick_limit_ = 0;
  std::size_t limit_ = 0;
};

}  // namespace memberbench::detail

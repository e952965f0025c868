#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "detail/argument_checks.h"
#include "detail/members/batch_calls.h"
#include "detail/members/container.h"
#include "detail/members/file_calls.h"
#include "detail/packed_set/batch_search.h"
#include "detail/packed_set/state.h"
#include "detail/simd/dispatch.h"
#include "hash.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

// An exact hash set with the keys in its buckets: bucketed cuckoo hashing (Pagh and Rodler, 2001;
// Dietzfelbinger and Weidling, 2007) over 16-byte slots, four to a cache line.
//
// A key of 1 to 15 bytes is its slot, so finding it follows no pointer. Any other key lies in an
// arena. The table is in detail/packed_set/, with the format of its slots.
//
// Costs: 18.2 bytes a key when built, 1.1 more between 15 thousand and 4.6 million keys, and the
// bytes of keys over 15. It doubles soon after it outgrows its capacity, and then whenever it is
// 75% full, so a set grown by inserts takes 21 to 43 bytes a key.
//
// A lookup reads at most two buckets, and the arena for a long key.
// An insert or an erase that throws leaves the same keys as before. Only the first erase from an
// opened set can throw, since that copies it.
class PackedSet : public detail::Container<detail::PackedSetState>,
                  public detail::BatchCalls<PackedSet>,
                  public detail::FileCalls<PackedSet> {
 public:
  static constexpr bool exact = true;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;
  static std::string kind() { return "packed_set"; }

  // Builds the set from keys in any order, which may repeat.
  explicit PackedSet(KeySource keys = {}, const Options& options = {})
      : PackedSet(buckets_for(std::max(keys.all().size(), options.capacity)),
                  long_bytes(keys.all()), options.seed) {
    detail::with_best_simd([this, all = keys.all()]<class Simd>() { insert_all<Simd>(all); });
    const std::size_t needed = buckets_for(std::max(size_, options.capacity));
    const bool had_many_repeats = needed < table_.bucket_count() - table_.bucket_count() / 4;
    if (had_many_repeats) *this = rebuilt(needed, seed_);
  }

  // Returns whether the key is in the set.
  bool contains(std::string_view key) const { return holds<Compiled>(key); }

  // Adds the key, and returns whether it was new.
  MEMBERBENCH_FLATTEN bool insert(std::string_view key) {
    if (!Slots::fits_fast_path(key)) [[unlikely]]
      return insert_any(key);
    return insert_short<Compiled>(key, slots_.locate_fast(key));
  }

  // Removes the key, and returns whether it was there.
  MEMBERBENCH_FLATTEN bool erase(std::string_view key) {
    if (!Slots::fits_fast_path(key)) [[unlikely]]
      return erase_any(key);
    return erase(key, slots_.locate_fast(key));
  }

  // Calls `visit` with each key, in no particular order, until it returns false. The view is valid
  // during that call only, and the set must not change meanwhile.
  template <class Visit>
  void for_each(Visit visit) const {
    std::array<char, 16> room;
    for (const Table::Bucket& bucket : table_.buckets()) {
      for (const Slot slot : bucket.slots) {
        const bool is_long = Slots::is_long(slot);
        const std::string_view key = is_long ? arena_.key_of(slot) : Slots::short_key(slot, room);
        if ((is_long || !key.empty()) && !detail::until_false(visit)(key)) return;
      }
    }
  }

  // Makes room in the table for this many keys in all.
  void reserve(std::size_t capacity) {
    if (capacity > keys_at(kHighestLoad)) *this = rebuilt(buckets_for(capacity), seed_);
    if (is_writable()) set_limit(kHighestLoad);
  }

  // Adds the keys of another set.
  void merge(const PackedSet& other) {
    // They arrive in the order of their hashes, and would crowd one end of a table that is too
    // small.
    std::size_t total = size_;
    other.for_each([&](std::string_view key) { total += !contains(key); });
    if (total > keys_at(kHighestLoad)) reserve(std::max(total, size_ + size_ / 2));
    detail::insert_each(*this, other);
  }

  // Removes every key, and keeps the room in the table.
  void clear() {
    if (!is_writable()) *this = PackedSet(table_.bucket_count(), 0, seed_);
    table_.clear();
    arena_ = {};
    size_ = 0;
  }

  // Makes the set as small as one that is built from its keys.
  void shrink_to_fit() { *this = rebuilt(buckets_for(size_), seed_); }

  // Returns the bytes that it takes, whether they are on the heap or in a mapped file.
  std::size_t memory_bytes() const {
    return sizeof *this + table_.memory_bytes() + arena_.memory_bytes();
  }

 private:
  friend BatchCalls;
  friend FileCalls;
  using Compiled = detail::CompiledSimd;
  using Table = detail::SlotTable;
  using Slot = Table::Slot;
  using Slots = detail::PackedSlots;
  using Probe = Slots::Probe;

  // These are percentages of the slots. An insert into a table over 75% full often has to move
  // other keys, so a table that is growing anyway doubles early.
  static constexpr std::size_t kBuiltLoad = 88;
  static constexpr std::size_t kHighestLoad = 91;
  static constexpr std::size_t kGrowingLoad = 75;

  PackedSet(std::size_t buckets, std::size_t arena_bytes, std::uint64_t seed) {
    slots_ = {Hasher(seed_ = seed)};
    table_ = Table(buckets);
    arena_ = detail::KeyArena(arena_bytes);
    set_limit(kHighestLoad);
  }

  explicit PackedSet(detail::FileReader& file) {
    slots_ = {Hasher(seed_ = file.begin(kind(), detail::kOwnHash))};
    table_ = Table(file);
    arena_ = detail::KeyArena(file);
    const auto census =
        detail::with_best_simd([this]<class Simd>() { return Slots::census_of(table_.buckets()); });
    file.require(census.arena_end <= arena_.size() && census.long_bytes <= arena_.size());
    size_ = census.keys;
  }

  // Nothing of an erased key is saved.
  void write(detail::FileWriter& file) const {
    if (table_.remembers_erased_slots() || arena_.live_bytes() < arena_.size())
      return file.keep(rebuilt(table_.bucket_count(), seed_)).write(file);
    file.begin(kind(), detail::kOwnHash, seed_);
    table_.write(file);
    arena_.write(file);
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    using Search = detail::PackedBatchSearch<Simd>;
    if (table_.is_small()) {
      for (std::size_t i = 0; i < keys.size(); ++i) found[i] = holds<Simd>(keys[i]);
      return;
    }
    // These would take 32 KB of stack.
    const auto probes =
        std::make_unique_for_overwrite<Probe[]>(std::min(keys.size(), Search::kBlock));
    lookup_blocks<Search::kBlock>(keys, found, [&](Batch block, bool* answers) {
      Search(*this, probes.get(), answers).run(block);
    });
  }

  static std::size_t buckets_for(std::size_t keys) {
    detail::check_capacity(keys);
    return keys * 100 / (kBuiltLoad * Table::kSlots) + 2;
  }

  static std::size_t long_bytes(Keys keys) {
    std::size_t bytes = 0;
    for (const std::string_view key : keys) {
      detail::check_length(key);
      bytes += Slots::is_short(key) ? 0 : key.size();
    }
    return bytes;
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
  MEMBERBENCH_INLINE void insert_all(Keys keys) {
    // A key whose buckets are both full waits in line while the buckets one move away arrive.
    std::array<const std::string_view*, 8> waiting{};
    std::size_t turn = 0;
    const std::uint64_t first_seed = seed_;
    pipeline<32>(
        keys.size(), [&](std::size_t i) { return slots_.locate(keys[i]); },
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

  [[gnu::noinline]] MEMBERBENCH_FLATTEN bool insert_any(std::string_view key) {
    detail::check_length(key);
    const Probe probe = slots_.locate(key);
    return Slots::is_short(key) ? insert_short<Compiled>(key, probe)
                                : insert_long<Compiled>(key, probe);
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

  [[gnu::noinline]] MEMBERBENCH_FLATTEN bool erase_any(std::string_view key) {
    return erase(key, slots_.locate(key));
  }

  bool erase(std::string_view key, const Probe& probe) {
    const unsigned matches = find_slot<Compiled>(key, probe);
    if (matches == 0) return false;
    if (!is_writable()) [[unlikely]]
      make_writable();
    const bool is_short = Slots::is_short(key);
    table_.remove(matches, is_short ? probe.slot : table_.slot(matches, probe.hash), probe.hash,
                  slots_.hash_of());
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
      *this = size_ < keys_at(50) ? rebuilt(buckets, detail::random_word())
                                  : rebuilt(buckets + buckets / 16 + 1, seed_ + 1);
    }
    return insert_any(key);
  }

  [[gnu::noinline]] PackedSet rebuilt(std::size_t buckets, std::uint64_t seed) const {
    PackedSet fresh(buckets, arena_.live_bytes(), seed);
    detail::insert_each(fresh, *this);
    return fresh;
  }
};

}  // namespace memberbench

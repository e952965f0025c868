#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "detail/argument_checks.h"
#include "detail/bytes.h"
#include "detail/packed_set/packed_slots.h"
#include "detail/packed_set/slot_table.h"
#include "hash.h"
#include "keys.h"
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
// 75% full, so a set grown by inserts takes 21 to 43 bytes a key. It does not shrink.
//
// A lookup reads at most two buckets, and the arena for a long key.
// An insert that throws leaves the same keys as before; erase never throws.
class PackedSet {
 public:
  static constexpr bool exact = true;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;

  // Builds the set from keys in any order, which may repeat.
  explicit PackedSet(Keys keys = {}, const Options& options = {})
      : seed_(options.seed), table_(buckets_for(std::max(keys.size(), options.capacity))) {
    insert_all(keys);
    const std::size_t needed = buckets_for(std::max(size_, options.capacity));
    if (needed < table_.bucket_count() - table_.bucket_count() / 4) {  // many were duplicates
      reseed(needed);
      arena_.shrink_to_fit();
    }
  }

  // Returns whether the key is in the set.
  // It reads both buckets at once and takes no branch on them, so later lookups start meanwhile.
  bool contains(std::string_view key) const {
    if (!Slots::fits_fast_path(key)) [[unlikely]]
      return contains_any(key);
    const Probe probe = slots_.locate_fast(key);
    return table_.may_hold(probe.hash) && table_.holds(probe.slot, probe.hash);
  }

  // Sets found[i] to contains(keys[i]), faster than a loop would.
  [[gnu::flatten]] void contains_batch(Keys keys, std::span<bool> found) const {
    lookup_blocks<kBlock>(keys, found, [this](Keys block, bool* answers) {
      if (!table_.is_small()) return search(block, answers);
      for (const std::string_view key : block) *answers++ = contains(key);
    });
  }

  // Adds the key, and returns whether it was new.
  [[gnu::flatten]] bool insert(std::string_view key) {
    if (!Slots::fits_fast_path(key)) [[unlikely]]
      return insert_any(key);
    return insert_short(key, slots_.locate_fast(key));
  }

  // Removes the key, and returns whether it was there.
  [[gnu::flatten]] bool erase(std::string_view key) noexcept {
    if (!Slots::fits_fast_path(key)) [[unlikely]]
      return erase_any(key);
    return erase(key, slots_.locate_fast(key));
  }

  // Returns the number of keys.
  std::size_t size() const { return size_; }

 private:
  using Table = detail::SlotTable;
  using Bucket = Table::Bucket;
  using Slot = Table::Slot;
  using Slots = detail::PackedSlots;
  using Probe = Slots::Probe;

  static constexpr std::size_t kBlock = 1024;

  // These are percentages of the slots. An insert into a table over 75% full often has to move
  // other keys, so a table that is growing anyway doubles early.
  static constexpr std::size_t kBuiltLoad = 88;
  static constexpr std::size_t kHighestLoad = 91;
  static constexpr std::size_t kGrowingLoad = 75;

  static std::size_t buckets_for(std::size_t keys) {
    detail::check_capacity(keys);
    return keys * 100 / (kBuiltLoad * Table::kSlots) + 2;
  }

  std::size_t keys_at(std::size_t load) const {
    return table_.bucket_count() * Table::kSlots * load / 100;
  }

  // This is keys_at(kGrowingLoad), without a division on the path of each insert.
  std::size_t growing_limit() const {
    return table_.bucket_count() * (Table::kSlots * kGrowingLoad / 100);
  }

  static auto fetch_from(const Table& table) {
    return [&table](const Probe& probe) { table.prefetch_both(probe.hash); };
  }

  // Returns a result of Table::match() whose lowest set bit is the key's slot, or 0 if it is
  // absent.
  unsigned find(std::string_view key, const Probe& probe) const {
    if (Slots::is_short(key)) return table_.match(probe.slot, probe.hash);
    unsigned matches = table_.match(probe.slot, probe.hash, Slots::kAllButOffset);
    // The lengths matched. Taking the caller's lets the comparison's branches resolve early.
    while (matches != 0 &&
           !detail::same_bytes(arena_.key_of(table_.slot(matches, probe.hash)).data(), key.data(),
                               key.size())) {
      matches &= matches - 1;
    }
    return matches;
  }

  bool contains_any(std::string_view key) const {
    const Probe probe = slots_.locate(key);
    return table_.may_hold(probe.hash) && find(key, probe) != 0;
  }

  // A batch goes through its stages as lists of the keys that have no answer yet. They shrink in
  // place without a branch.
  using PendingKeys = std::span<std::uint16_t>;

  [[gnu::noinline, gnu::flatten]] void search(Keys block, bool* answers) const {
    std::array<std::uint16_t, kBlock> fast;
    std::array<std::uint16_t, kBlock> others;
    std::size_t count = 0;
    for (std::size_t i = 0; i < block.size(); ++i) {
      fast[count] = others[i - count] = static_cast<std::uint16_t>(i);
      count += Slots::fits_fast_path(block[i]);
    }
    std::fill_n(answers, block.size(), false);

    std::array<Probe, kBlock> probes;
    const auto locate_fast = [&](std::size_t i) {
      return probes[i] = slots_.locate_fast(block[i]);
    };
    const auto locate = [&](std::size_t i) { return probes[i] = slots_.locate(block[i]); };
    const auto located = [&](std::size_t i) { return probes[i]; };
    const PendingKeys first{fast.data(), count};
    const PendingKeys spilled =
        table_.has_sieve()
            ? search_bucket<false>(sift(first, locate_fast), located, probes.data(), answers)
            : search_bucket<false>(first, locate_fast, probes.data(), answers);
    search_bucket<true>(spilled, located, probes.data(), answers);
    search_other_lengths(sift({others.data(), block.size() - count}, locate), block, probes.data(),
                         answers);
  }

  template <class Locate>
  PendingKeys sift(PendingKeys pending, Locate probe_of) const {
    std::size_t kept = 0;
    for (const std::uint16_t i : pending) {
      pending[kept] = i;
      kept += table_.may_hold(probe_of(i).hash);
    }
    return pending.first(kept);
  }

  // Returns the keys that may have spilled from this bucket.
  template <bool kSecond, class Locate>
  PendingKeys search_bucket(PendingKeys pending, Locate probe_of, const Probe* probes,
                            bool* answers) const {
    std::size_t kept = 0;
    pipeline(
        pending.size(),
        [&](std::size_t n) { return &table_.either(probe_of(pending[n]).hash, kSecond); },
        [](const Bucket* bucket) { prefetch(bucket); },
        [&](std::size_t n, const Bucket* bucket) {
          const std::size_t i = pending[kept] = pending[n];
          const bool found = answers[i] = bucket->match(probes[i].slot) != 0;
          kept += bucket->spilled(probes[i].hash) & !found;
        });
    return pending.first(kept);
  }

  void search_other_lengths(PendingKeys pending, Keys block, Probe* probes, bool* answers) const {
    std::size_t kept = 0;
    pipeline<32>(
        pending.size(), [&](std::size_t n) { return probes[pending[n]]; }, fetch_from(table_),
        [&](std::size_t n, const Probe& probe) {
          const std::size_t i = pending[kept] = pending[n];
          const unsigned matches = table_.match(probe.slot, probe.hash, Slots::kAllButOffset);
          probes[i].slot = table_.slot(matches | 0x80, probe.hash);  // the likeliest
          answers[i] = matches != 0;  // final for a key of under 4 bytes
          kept += (matches != 0) & !Slots::is_short(block[i]);
        });
    pipeline<32>(
        kept, [&](std::size_t n) { return arena_.key_of(probes[pending[n]].slot); },
        [](std::string_view stored) {
          prefetch(stored.data());
          prefetch(stored.data() + stored.size());
        },
        [&](std::size_t n, std::string_view stored) {
          const std::string_view key = block[pending[n]];
          answers[pending[n]] = detail::same_key(stored, key) || contains_any(key);
        });
  }

  [[gnu::flatten]] void insert_all(Keys keys) {
    std::size_t long_bytes = 0;
    for (const std::string_view key : keys) {
      detail::check_length(key);
      long_bytes += Slots::is_short(key) ? 0 : key.size();
    }
    arena_.reserve(long_bytes);

    // A key whose buckets are both full waits in line while the buckets one move away arrive.
    std::array<const std::string_view*, 8> waiting{};
    std::size_t turn = 0;
    const std::uint64_t first_seed = seed_;
    pipeline<32>(
        keys.size(), [&](std::size_t i) { return slots_.locate(keys[i]); }, fetch_from(table_),
        [&](std::size_t i, const Probe& probe) {
          const std::string_view* key = &keys[i];
          if (seed_ == first_seed && table_.match(Slot{}, probe.hash) != 0) [[likely]] {
            Slots::is_short(*key) ? insert_short(*key, probe) : insert_long(*key, probe);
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

  [[gnu::noinline, gnu::flatten]] bool insert_any(std::string_view key) {
    detail::check_length(key);
    const Probe probe = slots_.locate(key);
    return Slots::is_short(key) ? insert_short(key, probe) : insert_long(key, probe);
  }

  bool insert_short(std::string_view key, const Probe& probe) {
    if (size_ < growing_limit() && table_.add_to_first_bucket(probe.slot, probe.hash)) {
      ++size_;
      return true;
    }
    if (table_.holds(probe.slot, probe.hash)) return false;
    return try_add(probe.slot, probe.hash) || grow_and_insert(key);
  }

  bool insert_long(std::string_view key, const Probe& probe) {
    if (find(key, probe) != 0) return false;
    if (!arena_.has_room(key)) arena_.make_room(key, table_);
    if (!try_add(arena_.point_at_end(probe.slot), probe.hash)) return grow_and_insert(key);
    arena_.append(key);
    return true;
  }

  bool try_add(Slot slot, std::uint64_t hash) {
    if (size_ >= limit_ || !table_.add(slot, hash, slots_.hash_of())) [[unlikely]]
      return false;
    ++size_;
    return true;
  }

  [[gnu::noinline, gnu::flatten]] bool erase_any(std::string_view key) {
    return erase(key, slots_.locate(key));
  }

  bool erase(std::string_view key, const Probe& probe) {
    const unsigned matches = find(key, probe);
    if (matches == 0) return false;
    const bool is_short = Slots::is_short(key);
    table_.remove(matches, is_short ? probe.slot : table_.slot(matches, probe.hash), probe.hash,
                  slots_.hash_of());
    if (!is_short) arena_.forget(key);
    --size_;
    return true;
  }

  // A table that is stuck below its limit is small and unlucky, or keys collide under this seed.
  [[gnu::noinline]] bool grow_and_insert(std::string_view key) {
    if (size_ < limit_) {
      reseed(a_little_more(table_.bucket_count()));
    } else {
      table_ = table_.doubled(slots_.hash_of());
      limit_ = growing_limit();
    }
    return insert_any(key);
  }

  static std::size_t a_little_more(std::size_t buckets) { return buckets + buckets / 16 + 1; }

  void reseed(std::size_t buckets) {
    for (std::uint64_t seed = seed_ + 1; !try_reseed(buckets, seed); ++seed)
      buckets = a_little_more(buckets);
  }

  bool try_reseed(std::size_t buckets, std::uint64_t seed) {
    Table fresh(buckets);
    const Slots slots{Hasher(seed)};
    for (const Bucket& bucket : table_.buckets()) {
      for (std::size_t i = 0; i < Table::kSlots; ++i) {
        Slot slot = bucket.get(i);
        if ((slot[0] | slot[1]) == 0) continue;
        if (Slots::is_long(slot)) slot[0] = slots.locate(arena_.key_of(slot)).hash;
        if (!fresh.add(slot, slots.hash_of()(slot), slots.hash_of())) return false;
      }
    }
    table_ = std::move(fresh);
    slots_ = slots;
    seed_ = seed;
    limit_ = keys_at(kHighestLoad);
    return true;
  }

  std::uint64_t seed_;
  Slots slots_{Hasher(seed_)};
  Table table_;
  detail::KeyArena arena_;
  std::size_t size_ = 0;
  std::size_t limit_ = keys_at(kHighestLoad);
};

}  // namespace memberbench

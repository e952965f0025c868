#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "memberbench/structures/detail/hash.h"
#include "memberbench/structures/detail/pipeline.h"
#include "memberbench/structures/detail/slot_table.h"
#include "memberbench/structures/options.h"

namespace memberbench {

// An exact hash set with the keys in its buckets: bucketed cuckoo hashing (Pagh and Rodler, 2001;
// Dietzfelbinger and Weidling, 2007) over 16-byte slots, four to a cache line.
//
// A key of 1 to 15 bytes is its slot, so finding it follows no pointer. The slot of any other key
// holds its hash, its length and its place in an arena.
// Costs: 18.2 bytes a key when built, plus the bytes of keys over 15. The table doubles when 90%
// full, and does not shrink. A lookup reads at most two buckets, and the arena for a long key.
// An insert that throws leaves the same keys as before; erase never throws.
class PackedSet {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;

  explicit PackedSet(Keys keys = {}, const Options& options = {})
      : seed_(options.seed),
        hasher_(seed_),
        table_(buckets_for(std::max(keys.size(), options.capacity))) {
    insert_all(keys);
    const std::size_t needed = buckets_for(std::max(size_, options.capacity));
    if (needed < table_.bucket_count() - table_.bucket_count() / 4) {  // many were duplicates
      rebuild(needed, seed_);
      arena_.shrink_to_fit();
    }
  }

  // Reads both buckets at once and takes no branch on them, so the next lookups start meanwhile.
  bool contains(std::string_view key) const {
    if (!is_usual(key)) [[unlikely]]
      return contains_unusual(key);
    const Probe probe = locate(key);
    if (!may_hold(probe)) return false;
    return detail::SlotMatcher(probe.slot, ~Table::kSpillBits)
        .any(table_.first(probe.hash).slots, table_.second(probe.hash).slots);
  }

  [[gnu::flatten]] void contains_batch(Keys keys, std::span<bool> found) const {
    detail::lookup_blocks<kBlock>(keys, found, [this](Keys block, bool* answers) {
      if (!table_.is_small()) return search(block, answers);
      for (const std::string_view key : block) *answers++ = contains(key);
    });
  }

  [[gnu::noinline, gnu::flatten]] bool insert(std::string_view key) {
    detail::check_length(key);
    return insert(key, locate(key));
  }

  [[gnu::flatten]] bool erase(std::string_view key) noexcept {
    const Place place = find(key, locate(key));
    if (place.bucket == nullptr) return false;
    table_.remove(*place.bucket, place.index, SlotHash{hasher_});
    garbage_ += is_short(key) ? 0 : key.size();
    --size_;
    return true;
  }

  std::size_t size() const { return size_; }

 private:
  using Table = detail::SlotTable;
  using Bucket = Table::Bucket;
  using Slot = Table::Slot;

  static constexpr std::size_t kBlock = 1024;

  // The low four bits of a slot's high word are a short key's length, or 0. A long key's low word
  // is its hash, made odd so as never to look free, and its high word is offset << 24 | length
  // << 8.
  static constexpr std::uint64_t kLengthBits = 0x0f;
  static constexpr int kOffsetShift = 24;
  static constexpr Slot kAllButOffset{~std::uint64_t{0}, 0xffff00 | kLengthBits};

  struct Probe {
    Slot slot;
    std::uint64_t hash;
  };

  struct Place {
    const Bucket* bucket = nullptr;
    std::size_t index = 0;
  };

  static auto fetcher(const Table& table) {
    return [&table](const Probe& probe) { table.prefetch_both(probe.hash); };
  }

  static bool is_short(std::string_view key) { return key.size() - 1 < 15; }
  static bool is_usual(std::string_view key) { return key.size() - 4 < 12; }
  static bool is_long(Slot slot) { return (slot[1] & kLengthBits) == 0 && slot[0] != 0; }

  static std::size_t buckets_for(std::size_t keys) {
    constexpr double kBuiltLoad = 0.88;
    return static_cast<std::size_t>(static_cast<double>(keys) / (kBuiltLoad * Table::kSlots)) + 2;
  }

  static Probe locate_long(std::string_view key, const detail::Hasher& hasher) {
    const std::uint64_t hash = hasher(key) | 1;
    return {Slot{hash, key.size() << 8}, hash};
  }

  Probe locate_short(Slot slot) const { return {slot, hasher_.quick({slot[0], slot[1]})}; }

  Probe locate(std::string_view key) const {
    if (is_usual(key)) [[likely]]
      return locate_short(detail::pieces_with_size(key.data(), key.size()));
    if (!is_short(key)) return locate_long(key, hasher_);
    return locate_short(Slot{detail::short_key_words(key.data(), key.size()).low, key.size()});
  }

  struct SlotHash {
    const detail::Hasher& hasher;

    std::uint64_t operator()(Slot slot) const {
      const std::array<std::uint64_t, 2> both{slot[0], hasher.quick({slot[0], slot[1]})};
      return both[(slot[1] & kLengthBits) != 0];
    }
  };

  std::string_view long_key(Slot slot) const {
    return {arena_.data() + (slot[1] >> kOffsetShift), static_cast<std::uint16_t>(slot[1] >> 8)};
  }

  bool may_hold(const Probe& probe) const {
    return !table_.sieve().is_on() || table_.sieve().passes(probe.hash);
  }

  // A bit for each slot of the first bucket, then for each of the second.
  unsigned match_both(const Probe& probe, Slot mask) const {
    return table_.first(probe.hash).match(probe.slot, mask) |
           table_.second(probe.hash).match(probe.slot, mask) << Table::kSlots;
  }

  Place place_of(const Probe& probe, unsigned matches) const {
    const unsigned i = std::countr_zero(matches);
    return {&table_.either(probe.hash, i >= Table::kSlots), i % Table::kSlots};
  }

  Place find(std::string_view key, const Probe& probe) const {
    unsigned matches = match_both(probe, is_short(key) ? ~Table::kSpillBits : kAllButOffset);
    for (; matches != 0; matches &= matches - 1) {
      const Place place = place_of(probe, matches);
      if (is_short(key) || detail::same_key(long_key(place.bucket->get(place.index)), key))
        return place;
    }
    return {};
  }

  [[gnu::noinline, gnu::flatten, gnu::pure]] bool contains_unusual(std::string_view key) const {
    const Probe probe = locate(key);
    return may_hold(probe) && find(key, probe).bucket != nullptr;
  }

  // A batch goes through its stages as lists of the keys still in doubt, which shrink in place
  // without a branch.
  using Doubts = std::span<std::uint16_t>;

  [[gnu::noinline, gnu::flatten]] void search(Keys block, bool* answers) const {
    std::array<std::uint16_t, kBlock> usual;
    std::array<std::uint16_t, kBlock> unusual;
    std::size_t count = 0;
    for (std::size_t i = 0; i < block.size(); ++i) {
      usual[count] = unusual[i - count] = static_cast<std::uint16_t>(i);
      count += is_usual(block[i]);
    }
    std::fill_n(answers, block.size(), false);

    std::array<Probe, kBlock> probes;
    const auto locate_usual = [&](std::size_t i) {
      return probes[i] = locate_short(detail::pieces_with_size(block[i].data(), block[i].size()));
    };
    const auto located = [&](std::size_t i) { return probes[i]; };
    const Doubts first{usual.data(), count};
    const Doubts spilled =
        table_.sieve().is_on()
            ? search_bucket<false>(sift(first, locate_usual), located, probes.data(), answers)
            : search_bucket<false>(first, locate_usual, probes.data(), answers);
    const Doubts others = sift({unusual.data(), block.size() - count},
                               [&](std::size_t i) { return probes[i] = locate(block[i]); });
    search_bucket<true>(spilled, located, probes.data(), answers);
    search_unusual(others, block, probes.data(), answers);
  }

  template <class Locate>
  Doubts sift(Doubts doubts, Locate probe_of) const {
    std::size_t kept = 0;
    for (const std::uint16_t i : doubts) {
      doubts[kept] = i;
      kept += may_hold(probe_of(i));
    }
    return doubts.first(kept);
  }

  // Returns the keys that may have spilled from this bucket.
  template <bool kSecond, class Locate>
  Doubts search_bucket(Doubts doubts, Locate probe_of, const Probe* probes, bool* answers) const {
    std::size_t kept = 0;
    detail::pipeline(
        doubts.size(),
        [&](std::size_t n) { return &table_.either(probe_of(doubts[n]).hash, kSecond); },
        [](const Bucket* bucket) { detail::prefetch(bucket); },
        [&](std::size_t n, const Bucket* bucket) {
          const std::size_t i = doubts[kept] = doubts[n];
          const bool found = answers[i] = bucket->match(probes[i].slot) != 0;
          kept += bucket->spilled(probes[i].hash) & !found;
        });
    return doubts.first(kept);
  }

  void search_unusual(Doubts doubts, Keys block, Probe* probes, bool* answers) const {
    std::size_t kept = 0;
    detail::pipeline<32>(
        doubts.size(), [&](std::size_t n) { return probes[doubts[n]]; }, fetcher(table_),
        [&](std::size_t n, const Probe& probe) {
          const std::size_t i = doubts[kept] = doubts[n];
          const unsigned matches = match_both(probe, kAllButOffset);
          const Place likeliest = place_of(probe, matches | 0x80);
          probes[i].slot = likeliest.bucket->get(likeliest.index);
          answers[i] = matches != 0;  // final for a key of under 4 bytes
          kept += (matches != 0) & !is_short(block[i]);
        });
    detail::pipeline<32>(
        kept, [&](std::size_t n) { return long_key(probes[doubts[n]].slot); },
        [](std::string_view stored) {
          detail::prefetch(stored.data());
          detail::prefetch(stored.data() + stored.size());
        },
        [&](std::size_t n, std::string_view stored) {
          const std::string_view key = block[doubts[n]];
          answers[doubts[n]] = detail::same_key(stored, key) || contains_unusual(key);
        });
  }

  [[gnu::flatten]] void insert_all(Keys keys) {
    std::size_t long_bytes = 0;
    for (const std::string_view key : keys) {
      detail::check_length(key);
      long_bytes += is_short(key) ? 0 : key.size();
    }
    arena_.reserve(long_bytes);
    // A key whose buckets are both full waits in line while the buckets one move away arrive.
    std::array<const std::string_view*, 8> waiting{};
    std::size_t turn = 0;
    const std::uint64_t first_seed = seed_;
    detail::pipeline<32>(
        keys.size(), [&](std::size_t i) { return locate(keys[i]); }, fetcher(table_),
        [&](std::size_t i, const Probe& probe) {
          const std::string_view* key = &keys[i];
          if (seed_ == first_seed && table_.vacancies(probe.hash) != 0) [[likely]] {
            insert(*key, probe);
            return;
          }
          table_.prefetch_moves(probe.hash, SlotHash{hasher_});
          std::swap(key, waiting[turn++ % waiting.size()]);
          if (key != nullptr) insert(*key);
        });
    for (const std::string_view* key : waiting) {
      if (key != nullptr) insert(*key);
    }
  }

  bool insert(std::string_view key, Probe probe) {
    if (find(key, probe).bucket != nullptr) return false;
    const bool full = size_ * 100 >= table_.bucket_count() * Table::kSlots * 90;
    if (!is_short(key)) {
      if (arena_.size() + key.size() > arena_.capacity()) make_arena_room(key.size());
      probe.slot[1] |= arena_.size() << kOffsetShift;
    }
    if (full || !table_.add(probe.slot, probe.hash, SlotHash{hasher_})) [[unlikely]] {
      return grow_and_insert(key, full);
    }
    if (!is_short(key)) arena_.insert(arena_.end(), key.begin(), key.end());
    ++size_;
    return true;
  }

  // A table that is stuck but not full is small and unlucky, or the keys collide under this seed.
  [[gnu::noinline]] bool grow_and_insert(std::string_view key, bool full) {
    const std::size_t buckets = table_.bucket_count();
    rebuild(full ? 2 * buckets : a_little_more(buckets), full ? seed_ : seed_ + 1);
    return insert(key, locate(key));
  }

  static std::size_t a_little_more(std::size_t buckets) { return buckets + buckets / 16 + 1; }

  void rebuild(std::size_t buckets, std::uint64_t seed) {
    for (; !try_rebuild(buckets, seed); ++seed) buckets = a_little_more(buckets);
  }

  [[gnu::noinline, gnu::flatten]] bool try_rebuild(std::size_t buckets, std::uint64_t seed) {
    Table fresh(buckets);
    const detail::Hasher hasher(seed);
    const SlotHash rehash{hasher};
    bool fits = true;
    detail::pipeline(
        table_.bucket_count() * Table::kSlots,
        [&](std::size_t i) {
          Slot slot = table_.buckets()[i / Table::kSlots].get(i % Table::kSlots);
          if (seed != seed_ && is_long(slot)) slot[0] = locate_long(long_key(slot), hasher).hash;
          return Probe{slot, rehash(slot)};
        },
        fetcher(fresh),
        [&](std::size_t, const Probe& probe) {
          if (fits && (probe.slot[0] | probe.slot[1]) != 0)
            fits = fresh.add(probe.slot, probe.hash, rehash);
        });
    if (!fits) return false;
    table_ = std::move(fresh);
    hasher_ = hasher;
    seed_ = seed;
    return true;
  }

  // Erased keys are dropped from the arena once that is worth a walk through the whole table.
  [[gnu::noinline]] void make_arena_room(std::size_t bytes) {
    if (garbage_ < std::max(arena_.size() / 4, table_.bucket_count())) {
      return arena_.reserve(arena_.size() + arena_.size() / 2 + bytes);
    }
    std::vector<char> live;
    live.reserve((arena_.size() - garbage_) * 3 / 2 + bytes);
    for (Bucket& bucket : table_.buckets()) {
      for (Slot& slot : bucket.slots) {
        if (!is_long(slot)) continue;
        const std::string_view key = long_key(slot);
        slot[1] = (slot[1] & ((1U << kOffsetShift) - 1)) | live.size() << kOffsetShift;
        live.insert(live.end(), key.begin(), key.end());
      }
    }
    arena_ = std::move(live);
    garbage_ = 0;
  }

  std::uint64_t seed_;
  detail::Hasher hasher_;
  Table table_;
  std::vector<char> arena_;
  std::size_t garbage_ = 0;  // bytes of erased keys in the arena
  std::size_t size_ = 0;
};

}  // namespace memberbench

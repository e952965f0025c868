#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "detail/argument_checks.h"
#include "detail/members/batch_calls.h"
#include "detail/members/container.h"
#include "detail/members/file_calls.h"
#include "detail/packed_set/cuckoo_batch.h"
#include "detail/packed_set/cuckoo_set.h"
#include "detail/packed_set/length_counts.h"
#include "detail/packed_set/tagged_tables.h"
#include "detail/simd/dispatch.h"
#include "hash.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

namespace detail {

struct PackedSetState {
  // A set this large shows which lengths its later keys will have.
  static constexpr std::size_t kSample = 4096;

  // This many lengths from 4 up go straight to the cuckoo table: 12, or none if one has a table.
  std::size_t fast_lengths_ = 12;
  // It is 8 in a set of 64-bit ids, and otherwise a length that no key has.
  std::size_t word_length_ = SIZE_MAX;
  CuckooSet cuckoo_;
  std::size_t size_ = 0;
  std::size_t review_at_ = kSample;  // the size at which the choice of tables is next checked
  std::size_t capacity_ = 0;         // the most keys that the user has asked room for
  TaggedTables tagged_;
};

}  // namespace detail

// An exact hash set with the keys in its tables, so that a lookup waits for memory once.
//
// Layout: a key's length decides where it is. Each common length from 16 to 128 bytes has a table
// of its own, with linear probing (detail/packed_set/tagged_table.h). So do lengths from 4 to 15,
// while there are 0.2 to 4.6 million such keys. All other keys share a cuckoo table
// (detail/packed_set/cuckoo_set.h). The choice is checked each time that the set has doubled.
//
// Costs when built: in the cuckoo table, 18.2 bytes a key, and the bytes of keys over 15. In a
// table of its own, a key takes its length plus one, times 1.56 below 16 bytes and 1.33 from there.
// Each table doubles when it is full, so a set that grew by inserts takes up to twice that.
//
// An insert or an erase that throws leaves the same keys as before. An erase can throw only in an
// opened set, whose tables are each copied when they first change.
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
      : PackedSet(counts_of(keys.all()), options.capacity, options.seed) {
    insert_all(keys.all());
    const bool had_many_repeats = size_ < keys.all().size() - keys.all().size() / 4;
    if (had_many_repeats) rebuild(length_counts(), capacity_);
  }

  // Returns whether the key is in the set.
  bool contains(KeyView key) const {
    if (is_fast(key)) [[likely]]
      return cuckoo_.contains_fast<Compiled>(key);
    if (key.size() == word_length_) return tagged_.all()[0].contains<detail::WordRange>(key);
    if (is_tagged(key)) [[likely]]
      return tagged_[key.size()].contains(key);
    return cuckoo_.contains_any<Compiled>(key);
  }

  // Adds the key, and returns whether it was new.
  MEMBERBENCH_FLATTEN bool insert(KeyView key) {
    if (size_ >= review_at_) [[unlikely]]
      return review_and_insert(key);
    const bool is_new = is_fast(key)     ? cuckoo_.insert_fast(key)
                        : is_tagged(key) ? tagged_[key.size()].insert(key)
                                         : cuckoo_.insert_any(key);
    size_ += is_new;
    return is_new;
  }

  // Removes the key, and returns whether it was there.
  MEMBERBENCH_FLATTEN bool erase(KeyView key) {
    const bool was_there = is_fast(key)     ? cuckoo_.erase_fast(key)
                           : is_tagged(key) ? tagged_[key.size()].erase(key)
                                            : cuckoo_.erase_any(key);
    size_ -= was_there;
    return was_there;
  }

  // Calls `visit` with each key, in no particular order, until it returns false. The view is valid
  // during that call only, and the set must not change meanwhile.
  template <class Visit>
  void for_each(Visit visit) const {
    const auto goes_on = detail::until_false(visit);
    for (const Table& table : tagged_.all()) {
      if (!table.for_each(goes_on)) return;
    }
    cuckoo_.for_each(goes_on);
  }

  // Makes room for this many keys in all, with lengths like those that it has. A set of under 4,096
  // keys makes room for 200,000 short ones at most, and for the rest when it reaches that size.
  void reserve(std::size_t capacity) {
    if (capacity > std::max(capacity_, size_))
      rebuild(length_counts(), std::max(capacity, size_ + size_ / 8));
  }

  // Adds the keys of another set.
  void merge(const PackedSet& other) {
    // They arrive in the order of their hashes, so many would crowd one end of a full table.
    if (other.size_ > size_ / 8) {
      Counts counts = length_counts();
      other.for_each([&](std::string_view key) { counts.add(key.size(), !contains(key)); });
      rebuild(counts, capacity_);
    }
    detail::insert_each(*this, other);
  }

  // Removes every key, and keeps the room in the tables.
  void clear() {
    // Clearing borrowed tables one by one could throw halfway.
    if (is_opened()) *this = PackedSet(length_counts(), capacity_, cuckoo_.seed());
    cuckoo_.clear();
    tagged_.clear();
    size_ = 0;
  }

  // Makes the set as small as one that is built from its keys.
  void shrink_to_fit() { rebuild(length_counts(), 0); }

  // Returns the bytes that it takes, whether they are on the heap or in a mapped file.
  std::size_t memory_bytes() const {
    return sizeof *this + cuckoo_.memory_bytes() + tagged_.memory_bytes();
  }

 private:
  friend BatchCalls;
  friend FileCalls;
  using Compiled = detail::CompiledSimd;
  using Counts = detail::LengthCounts;
  using Table = detail::TaggedTable;

  static constexpr std::size_t kBlock = detail::TaggedTables::kBlock;

  // What a batch lookup works in. It is too large for the stack.
  struct Scratch {
    std::array<detail::PackedSlots::Probe, kBlock> probes;
    detail::TaggedTables::Scratch tagged;
  };

  // Makes an empty set with room for the counted keys, and for more of their like up to `capacity`.
  PackedSet(const Counts& counts, std::size_t capacity, std::uint64_t seed) {
    detail::check_capacity(capacity_ = capacity);
    const std::size_t keys = counts.total();
    const bool awaits_sample = keys < kSample && capacity > kSample;
    const Counts planned = counts.scaled_to(keys < kSample ? 0 : capacity);
    Counts rest = planned;
    for (std::size_t length = Table::kShortest; length <= Table::kLongest; ++length) {
      if (!planned.deserves_table(length)) continue;
      tagged_.append({length, planned[length], seed});
      rest.drop(length);
    }
    const std::size_t unforeseen = std::max(capacity, planned.total()) - planned.total();
    cuckoo_ = {rest.total() + std::min(unforeseen, Counts::kFewestShortKeys), rest.long_bytes(),
               seed};
    review_at_ = awaits_sample ? kSample : std::max({kSample, 2 * keys, capacity + 1});
    choose_fast_lengths();
  }

  explicit PackedSet(detail::FileReader& file) {
    cuckoo_ = {file, file.begin(kind(), detail::kOwnHash)};
    if (file.version() > 1) tagged_ = detail::TaggedTables(file);
    count_keys();
    review_at_ = std::max(kSample, 2 * size_);
    choose_fast_lengths();
  }

  // Nothing of an erased key is saved.
  void write(detail::FileWriter& file) const {
    const detail::CuckooSet& cuckoo =
        cuckoo_.has_garbage() ? file.keep(cuckoo_.without_garbage()) : cuckoo_;
    file.begin(kind(), detail::kOwnHash, cuckoo.seed());
    cuckoo.write(file);
    tagged_.write(file);
  }

  void count_keys() {
    size_ = cuckoo_.size();
    for (const Table& table : tagged_.all()) size_ += table.size();
  }

  void choose_fast_lengths() {
    if (!tagged_.all().empty() && tagged_.all().front().key_length() < 16) fast_lengths_ = 0;
    if (tagged_.has_only_words()) word_length_ = 8;
  }

  bool is_opened() const {
    return cuckoo_.is_borrowed() || std::ranges::any_of(tagged_.all(), &Table::is_borrowed);
  }

  bool is_fast(std::string_view key) const { return key.size() - 4 < fast_lengths_; }
  bool is_tagged(std::string_view key) const { return tagged_.has_table(key.size()); }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    if (tagged_.all().empty() && cuckoo_.is_small()) {
      for (std::size_t i = 0; i < keys.size(); ++i)
        found[i] = is_fast(keys[i]) ? cuckoo_.contains_fast<Simd>(keys[i])
                                    : cuckoo_.contains_any<Simd>(keys[i]);
      return;
    }
    const auto scratch = std::make_unique_for_overwrite<Scratch>();
    lookup_blocks<kBlock>(keys, found, [&](Batch block, bool* answers) {
      std::array<std::uint16_t, kBlock> fast;
      std::array<std::uint16_t, kBlock> others;
      std::size_t count = 0;
      if (fast_lengths_ == 0) {
        std::iota(others.begin(), others.begin() + std::ssize(block), std::uint16_t{0});
      } else {
        for (std::size_t i = 0; i < block.size(); ++i) {
          fast[count] = others[i - count] = static_cast<std::uint16_t>(i);
          count += is_fast(block[i]);
        }
      }
      std::fill_n(answers, block.size(), false);
      const detail::CuckooBatch<Simd> cuckoo(cuckoo_, scratch->probes.data(), answers);
      cuckoo.search_fast(block, {fast.data(), count});
      cuckoo.search_any(block, tagged_.search<Simd>(block, {others.data(), block.size() - count},
                                                    scratch->tagged, answers));
    });
  }

  static Counts counts_of(Keys keys) {
    Counts counts;
    for (const std::string_view key : keys) {
      detail::check_length(key);
      counts.add(key.size());
    }
    return counts;
  }

  Counts length_counts() const {
    Counts counts = cuckoo_.length_counts();
    for (const Table& table : tagged_.all()) counts.add(table.key_length(), table.size());
    return counts;
  }

  void insert_all(Keys keys) {
    constexpr std::size_t kChunk = 4096;
    std::vector<std::string_view> sorted(std::min(keys.size(), kChunk));
    for (; !keys.empty(); keys = keys.subspan(sorted.size())) {
      sorted.resize(std::min(keys.size(), kChunk));
      // The keys of the tagged tables go to the front, and the others to the back.
      std::size_t tagged = 0;
      for (std::size_t i = 0; i < sorted.size(); ++i) {
        sorted[tagged] = sorted[sorted.size() - 1 - (i - tagged)] = keys[i];
        tagged += is_tagged(keys[i]);
      }
      tagged_.insert_all(Keys(sorted).first(tagged));
      detail::with_best_simd(
          [&]<class Simd>() { cuckoo_.insert_all<Simd>(Keys(sorted).subspan(tagged)); });
    }
    count_keys();
  }

  // Moves the keys to new tables, a few thousand at a time so that their cache misses overlap.
  [[gnu::noinline]] void rebuild(const Counts& counts, std::size_t capacity) {
    PackedSet fresh(counts, capacity, cuckoo_.seed());
    std::string bytes;
    std::vector<std::size_t> offsets{0};
    const auto flush = [&] {
      fresh.insert_all(KeyColumn{bytes.data(), offsets}.views());
      bytes.clear();
      offsets.resize(1);
    };
    for_each([&](std::string_view key) {
      offsets.push_back(bytes.append(key).size());
      if (bytes.size() > 32'000) flush();
    });
    flush();
    *this = std::move(fresh);
  }

  // Rebuilds the set if it owes the room that reserve() promised, or if more than one key in 32 is
  // in the wrong kind of table for the size that the set is heading for.
  [[gnu::noinline]] bool review_and_insert(std::string_view key) {
    const Counts counts = length_counts();
    const std::size_t expected = capacity_ > size_ ? capacity_ : 2 * size_;
    const Counts planned = counts.scaled_to(expected);
    std::size_t misplaced = 0;
    for (std::size_t length = Table::kShortest; length <= Table::kLongest; ++length)
      misplaced += planned.deserves_table(length) != tagged_.has_table(length) ? counts[length] : 0;
    if (misplaced > size_ / 32 || capacity_ > std::max(size_, Counts::kFewestShortKeys)) {
      const std::size_t asked = capacity_;
      rebuild(counts, expected);
      if (asked != expected) cuckoo_.expect_growth();
      capacity_ = asked;
    }
    review_at_ = std::max(2 * size_, capacity_ + 1);
    return insert(key);
  }
};

}  // namespace memberbench

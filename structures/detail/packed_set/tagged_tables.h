#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "../../pipeline.h"
#include "tagged_table.h"

namespace memberbench::detail {

// The TaggedTables of a PackedSet, in the order of their lengths.
class TaggedTables {
 public:
  using PendingKeys = std::span<std::uint16_t>;

  static constexpr std::size_t kBlock = 1024;  // the most keys that search() takes

  // What search() works in.
  struct Scratch {
    // There is a list for each range of lengths, so that no branch depends on a length.
    std::array<std::array<std::uint16_t, kBlock>, 4> lists;
    std::array<const char*, kBlock> slots;
  };

  TaggedTables() = default;

  explicit TaggedTables(FileReader& file) {
    for (std::uint64_t left = file.number(); left > 0; --left)
      append({file, tables_.empty() ? TaggedTable::kShortest : tables_.back().key_length() + 1});
  }

  void write(FileWriter& file) const {
    file.number(tables_.size());
    for (const TaggedTable& table : tables_) table.write(file);
  }

  // Adds the table for a longer length than any so far.
  void append(TaggedTable table) {
    const std::size_t length = table.key_length();
    tables_.push_back(std::move(table));
    ranges_[length] = static_cast<std::uint8_t>(1 + (length >= 16) + (length > 32) + (length > 64));
    ends_[length] = static_cast<std::uint16_t>(tables_.size() * sizeof(TaggedTable));
  }

  bool has_table(std::size_t length) const { return length < ends_.size() && ends_[length] != 0; }
  const TaggedTable& operator[](std::size_t length) const {
    return reinterpret_cast<const TaggedTable*>(reinterpret_cast<const char*>(tables_.data()) +
                                                ends_[length])[-1];
  }
  TaggedTable& operator[](std::size_t length) {
    return const_cast<TaggedTable&>(std::as_const(*this)[length]);
  }

  // Returns whether its one table is for keys of 8 bytes, as in a set of 64-bit ids.
  bool has_only_words() const { return tables_.size() == 1 && has_table(8); }

  std::span<const TaggedTable> all() const { return tables_; }

  std::size_t memory_bytes() const {
    std::size_t bytes = heap_bytes(tables_.capacity() * sizeof(TaggedTable));
    for (const TaggedTable& table : tables_) bytes += table.memory_bytes();
    return bytes;
  }

  void clear() {
    for (TaggedTable& table : tables_) table.clear();
  }

  // Inserts keys whose lengths all have a table.
  void insert_all(Keys keys) {
    pipeline<16>(
        keys.size(),
        [&](std::size_t i) {
          return with_range_of(keys[i].size(),
                               [&]<class Range>() { return locate<Range>(keys[i]); });
        },
        [](const Probe& probe) {
          probe.table->prefetch_tags(probe.home);
          LengthRange<32>::prefetch_from(probe.table->slot(probe.home));
        },
        [&](std::size_t i, const Probe&) { (*this)[keys[i].size()].insert(keys[i]); });
  }

  // Answers for those of a block's pending keys whose lengths have a table, and returns the others.
  // Their answers must be false so far.
  template <class Simd, class Batch>
  MEMBERBENCH_INLINE PendingKeys search(Batch block, PendingKeys pending, Scratch& scratch,
                                        bool* answers) const {
    auto& [lists, slots] = scratch;
    std::array<std::uint16_t*, 5> ends{pending.data(), lists[0].data(), lists[1].data(),
                                       lists[2].data(), lists[3].data()};
    for (const std::uint16_t i : pending)
      *ends[ranges_[std::min(std::string_view(block[i]).size(), ranges_.size() - 1)]]++ = i;
    if (has_only_words()) {
      search_range<Simd, WordRange>(block, {lists[0].data(), ends[1]}, slots.data(), answers);
    } else {
      search_range<Simd, LengthRange<15>>(block, {lists[0].data(), ends[1]}, slots.data(), answers);
    }
    search_range<Simd, LengthRange<32>>(block, {lists[1].data(), ends[2]}, slots.data(), answers);
    search_range<Simd, LengthRange<64>>(block, {lists[2].data(), ends[3]}, slots.data(), answers);
    search_range<Simd, LengthRange<128>>(block, {lists[3].data(), ends[4]}, slots.data(), answers);
    return {pending.data(), ends[0]};
  }

 private:
  struct Probe {
    const TaggedTable* table;
    std::uint64_t hash;
    std::size_t home;
  };

  template <class Range>
  Probe locate(std::string_view key) const {
    const TaggedTable& table = (*this)[key.size()];
    const std::uint64_t hash = table.hash_of<Range>(key);
    return {&table, hash, table.home_of(hash)};
  }

  // It reads the tags of all the keys, and then the slots of those whose tag is there. Each slot is
  // prefetched as soon as it is known, so it arrives during the work on the later tags.
  template <class Simd, class Range, class Batch>
  MEMBERBENCH_INLINE void search_range(Batch block, PendingKeys pending, const char** slots,
                                       bool* answers) const {
    std::size_t kept = 0;
    pipeline<64>(
        pending.size(), [=, this](std::size_t n) { return locate<Range>(block[pending[n]]); },
        [](const Probe& probe) { probe.table->prefetch_tags(probe.home); },
        [=, this, &kept](std::size_t n, const Probe& probe) {
          const TaggedTable& table = *probe.table;
          const TaggedTable::Window window = table.window_at<Simd>(probe.home, probe.hash);
          const std::uint16_t i = pending[kept] = pending[n];
          // Without a match it is the table's first slot, which stays in cache.
          const std::size_t if_matched = -std::size_t{window.matches != 0};
          const char* const slot =
              table.slot<Range>((probe.home + lowest_set_bit(window.matches)) & if_matched);
          Range::prefetch_one(slots[kept] = slot, table.key_length());
          kept -= if_matched;
          if ((window.matches | window.free) == 0) [[unlikely]]
            answers[i] = contains_slowly(block[i]);
        });
    for (std::size_t n = 0; n < kept; ++n) {
      const std::string_view key = block[pending[n]];
      answers[pending[n]] = Range::template holds<Simd>(slots[n], key) || contains_slowly(key);
    }
  }

  [[gnu::noinline]] bool contains_slowly(std::string_view key) const {
    return (*this)[key.size()].contains(key);
  }

  std::vector<TaggedTable> tables_;
  // For each length, it says at which byte of tables_ its table ends, or else has 0.
  std::array<std::uint16_t, TaggedTable::kLongest + 1> ends_{};
  // For each length, and last for all longer ones, it has the list of search() that its keys go to.
  std::array<std::uint8_t, TaggedTable::kLongest + 2> ranges_{};
};

}  // namespace memberbench::detail

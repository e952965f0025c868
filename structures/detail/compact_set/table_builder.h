#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "../../keys.h"
#include "../hashing/key_hashes.h"
#include "code_learning.h"
#include "length_table.h"

namespace memberbench::detail {

// A LengthTable with its own pilots and records, before the set joins those of all lengths.
struct BuiltTable {
  LengthTable table;
  std::vector<std::uint8_t> pilots;
  std::vector<std::uint8_t> tags;
  std::vector<char> records;
  std::size_t keys = 0;
};

// Builds the table for keys of one length, and adds those that it does not take to `odd_keys`.
template <bool kShort>
class TableBuilder {
 public:
  // A table for fewer keys would take more room than it saves.
  static constexpr std::size_t kFewestKeys = 32;

  TableBuilder(Keys keys, std::vector<std::string_view>& odd_keys)
      : keys_(keys), odd_keys_(odd_keys) {}

  std::optional<BuiltTable> build(const Hasher& hasher) {
    KeyCode code = learn_code(keys_);
    encode(code, hasher);
    if (entries_.size() < kFewestKeys) {
      leave_out(entries_);
      return std::nullopt;
    }
    BuiltTable built{LengthTable::sized_for(entries_.size(), std::move(code)), {}, {}, {}};
    built.pilots.resize(built.table.groups);
    built.tags.resize(built.table.tags());
    built.records.resize(built.table.buckets * built.table.bucket_bytes());
    loads_.resize(built.table.buckets);
    for (const std::span<const Entry> group : largest_first(built.table)) place(group, built);
    return built;
  }

 private:
  struct Entry {
    std::uint64_t hash;
    const std::string_view* key;

    bool operator==(const Entry& other) const { return hash == other.hash && *key == *other.key; }
    bool operator<(const Entry& other) const {
      return hash != other.hash ? hash < other.hash : *key < *other.key;
    }
  };

  // Makes the record of each key, and an entry for each distinct one that needs a bucket, in order
  // of hash.
  void encode(const KeyCode& code, const Hasher& hasher) {
    size_ = code.record_size();
    records_.resize(keys_.size() * size_ + sizeof(std::uint64_t));
    is_odd_.resize(keys_.size());
    entries_.reserve(keys_.size());
    with_best_simd([&]<class Simd>() {
      for (std::size_t i = 0; i < keys_.size(); ++i) {
        prefetch(keys_[std::min(i + 16, keys_.size() - 1)].data());
        char* const record = &records_[i * size_];
        Words parts{};
        const bool fits = code.write<Simd>(keys_[i], record, parts);
        if (!fits) {
          odd_keys_.push_back(keys_[i]);
          is_odd_[i] = true;
          std::fill_n(record, size_, 0);
        }
        if (fits || !kShort)
          entries_.push_back({kShort ? hasher.quick(parts) : hasher(keys_[i]), &keys_[i]});
      }
    });
    entries_ = distinct(std::move(entries_), [](const Entry& entry) { return entry.hash; });
  }

  // Returns the entries of each group that has any.
  std::vector<std::span<const Entry>> largest_first(const LengthTable& table) const {
    constexpr std::size_t kLarge = 255;
    std::vector<std::uint32_t> sizes(table.groups);
    for (const Entry& entry : entries_) ++sizes[table.group_of<kShort>(entry.hash)];
    // This is a counting sort. Groups beyond kLarge are in the right order by themselves.
    const auto rank = [](std::size_t size) { return size < kLarge ? kLarge - size : 0; };
    std::vector<std::size_t> starts(kLarge + 2);
    for (const std::size_t size : sizes) ++starts[rank(size) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    const std::size_t filled = starts[rank(0)];
    std::vector<std::span<const Entry>> groups(table.groups);
    const Entry* next = entries_.data();
    for (const std::size_t size : sizes)
      groups[starts[rank(size)]++] = {std::exchange(next, next + size), size};
    groups.resize(filled);
    return groups;
  }

  void place(std::span<const Entry> group, BuiltTable& built) {
    const LengthTable& table = built.table;
    const std::size_t slots = table.slots();
    for (const Entry& entry : group) prefetch(record_of(entry));
    for (unsigned pilot = 1; pilot < 256; ++pilot) {
      const auto load_for = [&](const Entry& entry) -> std::uint8_t& {
        return loads_[table.bucket_of(entry.hash, pilot)];
      };
      std::size_t placed = 0;
      while (placed < group.size() && load_for(group[placed]) < slots) ++load_for(group[placed++]);
      const bool has_room = placed == group.size();
      while (placed > 0) --load_for(group[--placed]);
      if (!has_room) continue;

      for (const Entry& entry : group) {
        const std::size_t bucket = table.bucket_of(entry.hash, pilot);
        std::memcpy(&built.records[bucket * table.bucket_bytes() + loads_[bucket]++ * size_],
                    record_of(entry), size_);
        if (!kShort) built.tags[bucket] = LengthTable::tag_for(entry.hash);
        built.keys += kShort || !is_odd_[index_of(entry)];
      }
      built.pilots[table.group_of<kShort>(group[0].hash)] = static_cast<std::uint8_t>(pilot);
      return;
    }
    leave_out(group);
  }

  std::size_t index_of(const Entry& entry) const {
    return static_cast<std::size_t>(entry.key - keys_.data());
  }
  const char* record_of(const Entry& entry) const { return &records_[index_of(entry) * size_]; }

  void leave_out(std::span<const Entry> entries) {
    for (const Entry& entry : entries) odd_keys_.push_back(*entry.key);
  }

  Keys keys_;
  std::vector<std::string_view>& odd_keys_;
  std::size_t size_ = 0;       // This is the size of a record.
  std::vector<char> records_;  // They are in the order of the keys.
  std::vector<bool> is_odd_;   // So are these.
  std::vector<Entry> entries_;
  std::vector<std::uint8_t> loads_;  // It has the number of records in each bucket.
};

}  // namespace memberbench::detail

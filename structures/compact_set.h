#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "detail/argument_checks.h"
#include "detail/compact_set/length_table.h"
#include "detail/compact_set/table_builder.h"
#include "detail/members/batch_calls.h"
#include "detail/members/container.h"
#include "detail/members/file_calls.h"
#include "detail/simd/dispatch.h"
#include "detail/storage/buffer.h"
#include "hash.h"
#include "key_source.h"
#include "options.h"
#include "packed_set.h"
#include "pipeline.h"

namespace memberbench {

namespace detail {

struct CompactSetState {
  struct alignas(kCacheLine) Line {
    std::array<char, kCacheLine> bytes;
  };

  std::uint64_t seed_ = secret_seed();
  Hasher hasher_{seed_};
  std::vector<LengthTable> tables_;
  // For each length up to the longest table's, it says at which byte of tables_ its table ends, or
  // else has 0.
  std::vector<std::uint32_t> table_ends_;
  Buffer<std::uint8_t> pilots_;
  Buffer<std::uint8_t> tags_;  // A file of version 1 has none.
  Buffer<Line> records_;       // A spare line follows the last.
  PackedSet odd_keys_;
  std::size_t size_ = 0;
};

}  // namespace detail

// An immutable exact set that is smaller than its keys.
//
// Layout: keys of each length have a table of their own (detail/compact_set/length_table.h). It
// holds records of just the bits in which those keys differ (detail/compact_set/key_code.h), with
// no lengths, offsets or tags. Odd keys are in a PackedSet: those of a rare length or of under 4
// bytes, those that do not fit their table's code, and the few for which it has no place.
//
// Costs: 3% more than the records, and 1 bit a key of up to 16 bytes, or 11 bits a longer one. A
// lookup reads one byte that is usually in cache, and then one cache line or one record. A single
// lookup of a long key reads a tag too, which answers for nearly all absent ones.
class CompactSet : public detail::Container<detail::CompactSetState>,
                   public detail::BatchCalls<CompactSet>,
                   public detail::FileCalls<CompactSet> {
 public:
  static constexpr bool exact = true;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;
  static std::string kind() { return "compact_set"; }

  // Builds the set from keys in any order, which may repeat.
  explicit CompactSet(KeySource keys = {}, const Options& options = {}) {
    hasher_ = Hasher(seed_ = options.seed);
    std::vector<std::string_view> odd_keys;
    std::vector<detail::BuiltTable> built;
    for (std::vector<std::string_view>& alike : by_length(keys.all())) {
      if (auto table = build_table(std::exchange(alike, {}), odd_keys))
        built.push_back(std::move(*table));
    }
    odd_keys_ = PackedSet(odd_keys, {.seed = seed_});
    size_ = odd_keys_.size();
    join(built);
  }

  // Returns whether the key is in the set.
  bool contains(KeyView key) const {
#ifdef MEMBERBENCH_DISPATCHES  // Packing a key without AVX2 would cost far more than this call.
    return detail::with_best_simd([this, key]<class Simd>() { return holds<Simd>(key); });
#else
    return holds<detail::CompiledSimd>(key);
#endif
  }

  // Calls `visit` with each key, in no particular order, until it returns false. The view is valid
  // during that call only.
  template <class Visit>
  void for_each(Visit visit) const {
    const auto goes_on = detail::until_false(visit);
    for (const Table& table : tables_) {
      detail::KeyCode::Decoder decoder(table.code);
      const std::string_view reference = decoder.key_of(nullptr);
      if (!odd_keys_.contains(reference) && !goes_on(reference)) return;
      const std::size_t size = table.code.record_size();
      for (std::size_t bucket = 0; bucket < table.buckets; ++bucket) {
        const char* record = records_of(table) + bucket * table.bucket_bytes();
        for (std::size_t left = table.slots(); left > 0; --left, record += size) {
          const bool is_free =
              std::all_of(record, record + size, [](char byte) { return byte == 0; });
          if (!is_free && !goes_on(decoder.key_of(record))) return;
        }
      }
    }
    odd_keys_.for_each(goes_on);
  }

  // Builds the set anew, with the keys of another as well.
  void merge(const CompactSet& other) {
    *this = CompactSet(detail::keys_of(*this, other), {.seed = seed_});
  }
  // Removes every key, and frees their memory.
  void clear() { *this = CompactSet({}, {.seed = seed_}); }

  // Returns the bytes that it takes, whether they are on the heap or in a mapped file.
  std::size_t memory_bytes() const {
    using detail::heap_bytes;
    std::size_t bytes = sizeof *this - sizeof odd_keys_ + odd_keys_.memory_bytes() +
                        pilots_.memory_bytes() + tags_.memory_bytes() + records_.memory_bytes() +
                        heap_bytes(tables_.capacity() * sizeof(Table)) +
                        heap_bytes(table_ends_.capacity() * sizeof(std::uint32_t));
    for (const Table& table : tables_) bytes += heap_bytes(table.code.memory_bytes());
    return bytes;
  }

 private:
  friend BatchCalls;
  friend FileCalls;
  using Table = detail::LengthTable;

  static constexpr std::size_t kBlock = 1024;

  bool has_table(std::string_view key) const {
    return key.size() < table_ends_.size() && table_ends_[key.size()] != 0;
  }

  const Table& table_for(std::string_view key) const {
    return reinterpret_cast<const Table*>(reinterpret_cast<const char*>(tables_.data()) +
                                          table_ends_[key.size()])[-1];
  }

  const char* records_of(const Table& table) const {
    return reinterpret_cast<const char*>(records_.data()) + table.first_byte;
  }

  template <bool kShort>
  const std::uint8_t* pilot_of(const Table& table, std::uint64_t hash) const {
    return pilots_.data() + table.first_pilot + table.group_of<kShort>(hash);
  }

  template <bool kShort>
  const char* bucket_of(const Table& table, std::uint64_t hash, std::uint8_t pilot) const {
    return records_of(table) +
           table.bucket_of(hash, pilot) * (kShort ? kCacheLine : table.code.record_size());
  }

  bool tag_rules_out(const Table& table, std::uint64_t hash, std::uint8_t pilot) const {
    return tags_.size() != 0 &&
           tags_[table.first_tag + table.bucket_of(hash, pilot)] != Table::tag_for(hash);
  }

  template <bool kShort>
  static void prefetch_record(std::span<const char> record) {
    prefetch(record.data());
    if constexpr (!kShort) prefetch(&record.back());
  }

  // No branch waits for the record, so later lookups start meanwhile.
  template <class Simd>
  MEMBERBENCH_INLINE bool holds(std::string_view key) const {
    if (!has_table(key)) [[unlikely]]
      return is_odd_key(key);
    const Table& table = table_for(key);
    if (Table::is_short(key.size())) {
      detail::Words parts{};
      if (!table.code.encode_short<Simd>(key, parts)) [[unlikely]]
        return is_odd_key(key);
      const std::uint64_t hash = hasher_.quick(parts);
      const std::uint8_t pilot = *pilot_of<true>(table, hash);
      if (pilot == 0) [[unlikely]]
        return is_odd_key(key);
      return table.line_holds<Simd>(bucket_of<true>(table, hash, pilot), parts);
    }
    const std::uint64_t hash = hasher_(key);
    const std::uint8_t pilot = *pilot_of<false>(table, hash);
    if (pilot == 0) [[unlikely]]
      return is_odd_key(key);
    const char* const record = bucket_of<false>(table, hash, pilot);
    prefetch_record<false>({record, table.code.record_size()});
    if (tag_rules_out(table, hash, pilot)) return false;
    bool fits = false;
    const bool found = table.code.matches_long<Simd>(key, record, fits);
    if (!fits) [[unlikely]]
      return is_odd_key(key);
    return found;
  }

  [[gnu::noinline]] bool is_odd_key(std::string_view key) const { return odd_keys_.contains(key); }

  // A key of a batch on its way through a table.
  struct Probe {
    detail::Words parts;
    std::uint64_t hash;
    const Table* table;
    const std::uint8_t* pilot;
    std::size_t place;
  };

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    const auto probes = std::make_unique_for_overwrite<Probe[]>(std::min(keys.size(), kBlock));
    lookup_blocks<kBlock>(keys, found, [&](Batch block, bool* answers) {
      std::array<std::uint16_t, kBlock> short_keys;
      std::array<std::uint16_t, kBlock> long_keys;
      std::size_t count = 0;
      for (std::size_t i = 0; i < block.size(); ++i) {
        short_keys[count] = long_keys[i - count] = static_cast<std::uint16_t>(i);
        count += Table::is_short(std::string_view(block[i]).size());
      }
      search_tables<Simd, true>({short_keys.data(), count}, block, probes.get(), answers);
      search_tables<Simd, false>({long_keys.data(), block.size() - count}, block, probes.get(),
                                 answers);
    });
  }

  // It prefetches the pilots of all the keys, and then takes them through their buckets. A pass
  // over the tags would cost more than it saves, unless most keys are absent.
  template <class Simd, bool kShort, class Batch>
  MEMBERBENCH_INLINE void search_tables(std::span<const std::uint16_t> places, Batch block,
                                        Probe* probes, bool* answers) const {
    Probe* end = probes;
    for (const std::size_t i : places) {
      const std::string_view key = block[i];
      detail::Words parts{};
      if (!has_table(key) || (kShort && !table_for(key).code.encode_short<Simd>(key, parts)))
          [[unlikely]] {
        answers[i] = is_odd_key(key);
        continue;
      }
      const Table& table = table_for(key);
      const std::uint64_t hash = kShort ? hasher_.quick(parts) : hasher_(key);
      *end = {parts, hash, &table, pilot_of<kShort>(table, hash), i};
      prefetch(end++->pilot);
    }
    pipeline<kShort ? 64 : 32>(
        static_cast<std::size_t>(end - probes),
        [=, this](std::size_t n) {
          const Probe& probe = probes[n];
          return std::span(bucket_of<kShort>(*probe.table, probe.hash, *probe.pilot),
                           probe.table->code.record_size());
        },
        prefetch_record<kShort>,
        [=, this](std::size_t n, std::span<const char> bucket) {
          const Probe& probe = probes[n];
          bool fits = true;
          answers[probe.place] = kShort ? probe.table->line_holds<Simd>(bucket.data(), probe.parts)
                                        : probe.table->code.matches_long<Simd>(block[probe.place],
                                                                               bucket.data(), fits);
          if (!fits || *probe.pilot == 0) [[unlikely]]
            answers[probe.place] = is_odd_key(block[probe.place]);
        });
  }

  static std::vector<std::vector<std::string_view>> by_length(Keys keys) {
    std::vector<std::size_t> counts;
    for (const std::string_view key : keys) {
      detail::check_length(key);
      if (key.size() >= counts.size()) counts.resize(key.size() + 1);
      ++counts[key.size()];
    }
    std::vector<std::vector<std::string_view>> lists(counts.size());
    for (std::size_t length = 0; length < counts.size(); ++length)
      lists[length].reserve(counts[length]);
    for (const std::string_view key : keys) lists[key.size()].push_back(key);
    return lists;
  }

  std::optional<detail::BuiltTable> build_table(Keys alike,
                                                std::vector<std::string_view>& odd_keys) const {
    if (alike.size() < detail::TableBuilder<true>::kFewestKeys ||
        alike[0].size() < detail::KeyCode::kShortestKey) {
      odd_keys.insert(odd_keys.end(), alike.begin(), alike.end());
      return std::nullopt;
    }
    return Table::is_short(alike[0].size())
               ? detail::TableBuilder<true>(alike, odd_keys).build(hasher_)
               : detail::TableBuilder<false>(alike, odd_keys).build(hasher_);
  }

  struct Extent {
    std::size_t pilots = 0;
    std::size_t tags = 0;
    std::size_t lines = 0;
  };

  // Adds the table for a longer length than any so far. Its pilots and records start at `end`.
  void append(Table table, Extent& end) {
    table.first_pilot = std::exchange(end.pilots, end.pilots + table.groups);
    table.first_tag = std::exchange(end.tags, end.tags + table.tags());
    table.first_byte = std::exchange(end.lines, end.lines + table.lines()) * kCacheLine;
    table_ends_.resize(table.code.key_length() + 1);
    tables_.push_back(std::move(table));
    table_ends_.back() = static_cast<std::uint32_t>(tables_.size() * sizeof(Table));
  }

  // One array holds the records of all lengths, so that nearly all of it is in huge pages.
  void join(std::span<detail::BuiltTable> built) {
    Extent end;
    tables_.reserve(built.size());
    for (detail::BuiltTable& each : built) append(std::move(each.table), end);
    pilots_ = detail::Buffer<std::uint8_t>(end.pilots);
    tags_ = detail::Buffer<std::uint8_t>(end.tags);
    records_ = detail::Buffer<Line>(end.lines + 1);
    for (std::size_t i = 0; i < built.size(); ++i) {
      std::ranges::copy(built[i].pilots, &pilots_.writable()[tables_[i].first_pilot]);
      std::ranges::copy(built[i].tags, tags_.writable().data() + tables_[i].first_tag);
      std::ranges::copy(built[i].records, reinterpret_cast<char*>(records_.writable().data()) +
                                              tables_[i].first_byte);
      size_ += built[i].keys;
    }
  }

  explicit CompactSet(detail::FileReader& file) {
    hasher_ = Hasher(seed_ = file.begin(kind(), detail::kOwnHash));
    size_ = file.number();
    pilots_ = file.array<std::uint8_t>();
    if (file.version() > 1) tags_ = file.array<std::uint8_t>();
    records_ = file.array<Line>();
    const auto codes = file.array<char>();
    std::string_view rest(codes.data(), codes.size());
    Extent end;
    while (!rest.empty()) {
      const std::size_t length =
          file.number(std::max(detail::KeyCode::kShortestKey, table_ends_.size()), kMaxKeyLength);
      const std::size_t groups = file.number(1, pilots_.size());
      const std::size_t buckets = file.number(1, records_.size() * kCacheLine);
      std::optional<detail::KeyCode> code = detail::KeyCode::take_from(rest, length);
      file.require(code && code->record_size() > 0);
      append(Table(std::move(*code), groups, buckets), end);
      file.require(end.pilots <= pilots_.size() && end.lines < records_.size());
    }
    file.require(tags_.size() == 0 || tags_.size() == end.tags);
    odd_keys_ = PackedSet::read_record(file);
  }

  void write(detail::FileWriter& file) const {
    file.begin(kind(), detail::kOwnHash, seed_);
    file.number(size_);
    file.array(pilots_.items());
    file.array(tags_.items());
    file.array(records_.items());
    std::string& codes = file.keep(std::string());
    for (const Table& table : tables_) table.code.describe(codes);
    file.array<char>(codes);
    for (const Table& table : tables_) {
      for (const std::size_t value : {table.code.key_length(), table.groups, table.buckets})
        file.number(value);
    }
    odd_keys_.write_record(file);
  }
};

}  // namespace memberbench

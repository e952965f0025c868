#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>
#include <utility>

#include "../../hash.h"
#include "../../pipeline.h"
#include "key_code.h"

namespace memberbench::detail {

// Where a CompactSet keeps the records of its keys of one length. The records, tags and pilots of
// all lengths lie in three arrays that the set owns.
//
// A short key's hash is that of its record, which saves reading the key twice. A hash picks a
// group, and the group's one-byte pilot was chosen to send each of its keys to a bucket with room,
// as in PTHash (Pibiri and Trani, 2021). Pilot 0 means that none would do.
//
// For short keys, of up to 16 bytes, a bucket is a cache line of records. That needs few enough
// pilots for them to stay in a core's own cache. For long keys a bucket is one record, and has a
// tag, which is a byte of its key's hash. A long key that does not fit the code has a bucket too,
// with a free record, so that its tag leads a lookup on to the odd keys.
// A free record is all zeros, so it repeats the reference key's.
struct LengthTable {
  static bool is_short(std::size_t length) { return length <= KeyCode::kLongestShortKey; }

  LengthTable(KeyCode key_code, std::size_t group_count, std::size_t bucket_count)
      : code(std::move(key_code)), groups(group_count), buckets(bucket_count) {
    if (!is_short(code.key_length())) return;
    const std::size_t size = code.record_size();
    for (std::size_t at = 0; at < slots() * size; ++at) {
      const std::size_t byte = at % size;
      spread_[at] = static_cast<std::uint8_t>(
          byte < code.first_word_size() ? byte : byte - code.first_word_size() + 8);
      first_bytes_ |= std::uint64_t{byte == 0} << at;
      last_bytes_ |= std::uint64_t{byte == size - 1} << at;
    }
  }

  // Returns a table that is sized for this many keys.
  static LengthTable sized_for(std::size_t keys, KeyCode code) {
    LengthTable table(std::move(code), 0, 0);
    // With these numbers, about one key in 400 finds no pilot.
    const std::size_t slots = table.slots();
    table.groups = (slots == 1 ? keys / 3 : keys * 5 / (20 + 4 * slots)) + 4;
    table.buckets = (keys + keys / (slots == 1 ? 50 : 32)) / slots + 1;
    return table;
  }

  std::size_t bucket_bytes() const {
    return is_short(code.key_length()) ? kCacheLine : code.record_size();
  }
  std::size_t slots() const { return bucket_bytes() / code.record_size(); }
  std::size_t tags() const { return is_short(code.key_length()) ? 0 : buckets; }
  static std::uint8_t tag_for(std::uint64_t hash) { return static_cast<std::uint8_t>(hash); }
  std::size_t lines() const { return (buckets * bucket_bytes() + kCacheLine - 1) / kCacheLine; }

  // Low groups are large, and are placed first, while there is much room. The last are small.
  template <bool kShort>
  std::size_t group_of(std::uint64_t hash) const {
    const std::uint64_t square = reduce(hash, hash);
    return reduce(kShort ? reduce(square, square) : square, groups);
  }

  std::size_t bucket_of(std::uint64_t hash, std::uint64_t pilot) const {
    return reduce(std::rotl(hash, 32) * pilot, buckets);
  }

  // Returns whether a line has the record of a short key, given as its two parts.
  template <class Simd>
  MEMBERBENCH_INLINE bool line_holds(const char* line, Words parts) const {
    const std::uint64_t equal =
        Simd::match_line(line, Vector16{parts.low, parts.high}, spread_.data());
    // Adding 1 to each record's bits carries through to its last only if all are set.
    return (((equal & ~last_bytes_) + first_bytes_) & equal & last_bytes_) != 0;
  }

  KeyCode code;
  std::size_t groups;
  std::size_t buckets;
  std::size_t first_pilot = 0;
  std::size_t first_tag = 0;
  std::size_t first_byte = 0;

 private:
  // Each has a bit for each byte of a line of short records.
  std::uint64_t first_bytes_ = 0;
  std::uint64_t last_bytes_ = 0;
  // It says which byte of a record's two parts each byte of such a line is compared with.
  std::array<std::uint8_t, kCacheLine> spread_{};
};

}  // namespace memberbench::detail

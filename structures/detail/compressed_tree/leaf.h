#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "../../keys.h"
#include "bits.h"
#include "text_code.h"

namespace memberbench::detail {

// A view of one leaf of a CompressedTree: sorted keys, as their bits under a TextCode.
//
// A key's fork is the first bit in which it differs from the key before it. It has a 1 there, so
// only its tail is stored, which is what follows the fork up to its last 1. That is front coding,
// but a search decodes nothing. It compares the query with just those keys that fork where it has
// itself.
//
//   8 bits           the number of keys
//   3 x 5 bits       the widths F, T and W
//   2 x W bits       the lowest fork, and the length of the first key
//   (F + T) bits     for each other key: its fork less the lowest, and the length of its tail
//   the first key, and the tails
//
// Lengths count pairs of bits.
class CompressedLeaf {
 public:
  using Unit = std::uint16_t;  // Each leaf starts at one of these.

  explicit CompressedLeaf(const Unit* start) : start_(start) {
    const std::uint64_t head = window_at(start, 0);
    count_ = head >> 56;
    fork_width_ = head >> 51 & 31;
    tail_width_ = head >> 46 & 31;
    const std::size_t width = head >> 41 & 31;
    lowest_fork_ = top_bits(head << kHeadBits, width);
    first_length_ = 2 * top_bits(window_at(start, kHeadBits + width), width);
    fields_ = kHeadBits + 2 * width;
  }

  std::size_t size() const { return count_; }

  // Returns how many units it takes, or 0 if it is malformed or would take more than `most`.
  // Up to kBitSlack bytes beyond those must be readable.
  std::size_t checked_units(std::size_t most) const {
    constexpr std::size_t kLongest = (kMaxKeyLength + 2) * TextCode::kLongestCodeword;
    if (count_ == 0 || fork_width_ + tail_width_ > kWindow || tails() > most * kUnitBits) return 0;
    std::size_t end = tails() + first_length_;
    std::size_t longest = first_length_;
    for (std::size_t i = 1; i < count_; ++i) {
      const Field field = field_at(fields_ + (i - 1) * field_width());
      end += field.length;
      longest = std::max(longest, field.fork + field.length);
    }
    return longest <= kLongest && end <= most * kUnitBits ? units_for(end) : 0;
  }

  bool contains(PaddedBits query) const {
    std::size_t tail = tails();
    std::size_t length = first_length_;
    std::size_t at = fields_;
    for (std::size_t from = 0, left = count_;;) {
      // The query agrees with this key up to `from`, where its tail starts.
      std::size_t fork = 0;
      if (const int order = compare(query, from, tail, length, fork); order <= 0) return order == 0;
      if (fork < lowest_fork_) return false;
      // Keys that fork later than the query does are still less than it.
      const std::uint64_t later = (fork - lowest_fork_ + 1) << tail_width_;
      std::uint64_t field = 0;
      do {
        if (--left == 0) return false;
        field = top_bits(window_at(start_, std::exchange(at, at + field_width())), field_width());
        tail += std::exchange(length, tail_length(field));
      } while (field >= later);
      if (field >> tail_width_ != fork - lowest_fork_) return false;
      from = fork + 1;
    }
  }

  // Calls visit(bits, fork) with each key until it returns false, and returns the next leaf's start
  // or else null. The bits are put together in `room`.
  template <class Visit>
  const Unit* for_each(std::vector<char>& room, Visit visit) const {
    std::size_t tail = tails();
    std::size_t size = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      const Field field =
          i == 0 ? Field{0, first_length_} : field_at(fields_ + (i - 1) * field_width());
      room.resize(std::max(room.size(), (field.fork + field.length) / 8 + 2 * kBitSlack));
      // The fork may lie among the zeros that follow the last key.
      if (field.fork > size) std::fill(&room[size / 8 + 1], &room[field.fork / 8 + 1], 0);
      BitWriter bits(room.data(), field.fork);
      if (i > 0) bits.append_number(1, 1);
      bits.append_bits(start_, std::exchange(tail, tail + field.length), field.length);
      bits.finish();
      size = bits.size();
      if (!visit(PaddedBits{room.data(), size}, field.fork)) return nullptr;
    }
    return start_ + units_for(tail);
  }

  // Appends the leaf of 1 to 255 sorted keys, all of which the code can encode.
  static void append(Keys sorted, const TextCode& code, std::vector<Unit>& to) {
    std::size_t bytes = 0;
    for (const std::string_view key : sorted) bytes += TextCode::room_for(key.size());
    const auto room = std::make_unique_for_overwrite<char[]>(bytes);
    std::vector<PaddedBits> keys;
    std::vector<Field> fields;
    keys.reserve(sorted.size());
    fields.reserve(sorted.size());
    for (char* next = room.get(); const std::string_view key : sorted) {
      const PaddedBits bits =
          *code.encode(key, std::exchange(next, next + TextCode::room_for(key.size())));
      const std::size_t fork = keys.empty() ? 0 : fork_of(keys.back(), bits);
      const std::size_t length = end_of_ones(bits) - (keys.empty() ? 0 : fork + 1);
      keys.push_back(bits);
      fields.push_back({fork, length + length % 2});
    }

    const auto others = std::span<const Field>(fields).subspan(1);
    const Field none{};
    const auto [low, high] =
        std::ranges::minmax(others.empty() ? std::span(&none, 1) : others, {}, &Field::fork);
    const std::size_t longest =
        others.empty() ? 0 : std::ranges::max(others, {}, &Field::length).length;
    const auto width_of = [](std::size_t most) {
      return static_cast<std::size_t>(std::bit_width(most));
    };
    const std::size_t fork_width = width_of(high.fork - low.fork);
    const std::size_t tail_width = width_of(longest / 2);
    const std::size_t width = width_of(low.fork | fields[0].length / 2);

    const std::size_t start = to.size();
    to.resize(start + bytes / sizeof(Unit) + 2 * kBitSlack);
    BitWriter bits(reinterpret_cast<char*>(&to[start]));
    bits.append_number(keys.size() << 15 | fork_width << 10 | tail_width << 5 | width, kHeadBits);
    bits.append_number(low.fork << width | fields[0].length / 2, 2 * width);
    for (const Field field : others)
      bits.append_number((field.fork - low.fork) << tail_width | field.length / 2,
                         fork_width + tail_width);
    for (std::size_t i = 0; i < keys.size(); ++i)
      bits.append_bits(keys[i].bytes, i == 0 ? 0 : fields[i].fork + 1, fields[i].length);
    to.resize(start + units_for(bits.size()));
  }

 private:
  static constexpr std::size_t kHeadBits = 23;
  static constexpr std::size_t kUnitBits = 8 * sizeof(Unit);

  struct Field {
    std::size_t fork;
    std::size_t length;
  };

  static std::size_t units_for(std::size_t bits) { return (bits + kUnitBits - 1) / kUnitBits; }
  std::size_t field_width() const { return fork_width_ + tail_width_; }
  std::size_t tails() const { return fields_ + (count_ - 1) * field_width(); }

  Field field_at(std::size_t at) const {
    const std::uint64_t both = top_bits(window_at(start_, at), field_width());
    return {lowest_fork_ + (both >> tail_width_), tail_length(both)};
  }

  std::size_t tail_length(std::uint64_t field) const {
    return 2 * (field & ((std::uint64_t{1} << tail_width_) - 1));
  }

  // Compares the query from bit `from` on with a tail and the zeros after it. Unless they are
  // equal, it sets `fork` to the query's first bit that differs.
  int compare(PaddedBits query, std::size_t from, std::size_t tail, std::size_t length,
              std::size_t& fork) const {
    for (;; from += kWindow) {
      const std::size_t some = std::min(length, kWindow);
      const std::uint64_t wanted = keep_top(query.window(from), kWindow);
      const std::uint64_t stored = keep_top(window_at(start_, tail), some);
      if (wanted != stored) {
        fork = from + static_cast<std::size_t>(std::countl_zero(wanted ^ stored));
        return wanted < stored ? -1 : 1;
      }
      tail += some;
      length -= some;
      if (length == 0 && from + kWindow >= query.size) return 0;
    }
  }

  static std::size_t fork_of(PaddedBits lower, PaddedBits higher) {
    for (std::size_t at = 0;; at += kWindow) {
      const std::uint64_t difference = keep_top(lower.window(at) ^ higher.window(at), kWindow);
      if (difference != 0) return at + static_cast<std::size_t>(std::countl_zero(difference));
    }
  }

  // Returns the number of bits up to and including the last 1.
  static std::size_t end_of_ones(PaddedBits bits) {
    std::size_t bytes = bits.size / 8 + 1;
    while (bytes > 0 && bits.bytes[bytes - 1] == 0) --bytes;
    return bytes == 0
               ? 0
               : 8 * bytes - lowest_set_bit(static_cast<std::uint8_t>(bits.bytes[bytes - 1]));
  }

  const Unit* start_;
  std::size_t count_;
  std::size_t fork_width_;
  std::size_t tail_width_;
  std::size_t lowest_fork_;
  std::size_t first_length_;
  std::size_t fields_;  // This is the bit at which they start.
};

}  // namespace memberbench::detail

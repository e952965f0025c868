#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "../../hash.h"
#include "../../keys.h"
#include "../../pipeline.h"
#include "../bytes.h"
#include "../key_order.h"
#include "../simd/inlining.h"

namespace memberbench::detail {

// One leaf of a StaticTree: up to 20 sorted keys. This is its first cache line; the keys' common
// prefix and then their suffixes follow it directly. A tag is a byte of a key's hash, so contains()
// compares one key instead of searching, and most absent keys need this line alone.
class alignas(kCacheLine) TreeLeaf {
 public:
  static constexpr std::size_t kMaxKeys = 20;
  // One more line must follow the last leaf: copies of this size may start anywhere in a leaf.
  static constexpr std::size_t kWideCopy = 32;

  static std::size_t prefix_length(Keys sorted) {
    return sorted.empty() ? 0 : common_prefix(sorted.front(), sorted.back());
  }

  static bool has_room_for(Keys sorted) { return text_bytes(sorted) <= UINT16_MAX; }
  static std::size_t lines_for(Keys sorted) { return lines(text_bytes(sorted)); }
  static std::uint8_t tag(std::string_view key, const Hasher& hasher) {
    return static_cast<std::uint8_t>(hasher(key));
  }

  // lines_for(sorted) lines must be free, from this one on.
  void write(Keys sorted, const Hasher& hasher) {
    char* const to = reinterpret_cast<char*>(this + 1);
    count_ = static_cast<std::uint8_t>(sorted.size());
    starts_[0] = static_cast<std::uint16_t>(prefix_length(sorted));
    if (count_ > 0) sorted[0].copy(to, starts_[0]);
    for (std::size_t i = 0; i < count_; ++i) {
      tags_[i] = tag(sorted[i], hasher);
      const std::size_t length = sorted[i].copy(to + starts_[i], kMaxKeyLength, starts_[0]);
      starts_[i + 1] = static_cast<std::uint16_t>(starts_[i] + length);
    }
  }

  std::size_t size() const { return count_; }
  std::string_view prefix() const { return {text(), starts_[0]}; }
  std::string_view suffix(std::size_t i) const {
    return {text() + starts_[i], text() + starts_[i + 1]};
  }
  // No key of the leaf is longer than this.
  std::size_t text_size() const { return starts_[count_]; }
  std::size_t line_count() const { return lines(text_size()); }

  // A leaf from a file must pass this before anything else is asked of it.
  bool is_well_formed() const {
    return count_ <= kMaxKeys && std::is_sorted(starts_.begin(), starts_.begin() + count_ + 1);
  }

  // Prefetches enough lines for a typical leaf of short keys. Neighbouring lines arrive almost
  // together.
  void prefetch_text() const {
    for (std::size_t line = 0; line < 3; ++line) prefetch(text() + line * kCacheLine);
  }

  // Prefetches about as far again, for a scan that goes on into the next leaf.
  void prefetch_following() const {
    for (std::size_t line = 3; line < 6; ++line) prefetch(text() + line * kCacheLine);
  }

  // Prefetches the likeliest key. Returns false if no key has the tag.
  template <class Simd>
  MEMBERBENCH_INLINE bool prefetch_key(std::uint8_t key_tag) const {
    const std::uint32_t matches = match<Simd>(key_tag);
    const std::size_t i = lowest_set_bit(matches | 1U << (kMaxKeys - 1));
    const std::size_t wanted = matches != 0 ? SIZE_MAX : 0;  // otherwise this line once more
    for (const std::size_t at :
         {std::size_t{0}, std::size_t{starts_[i]}, starts_[i] + kWideCopy - 1}) {
      prefetch(reinterpret_cast<const char*>(this) + ((sizeof *this + at) & wanted));
    }
    return matches != 0;
  }

  template <class Simd>
  MEMBERBENCH_INLINE bool contains(std::string_view key, std::uint8_t key_tag) const {
    for (std::uint32_t matches = match<Simd>(key_tag); matches != 0; matches &= matches - 1) {
      const std::string_view tail = suffix(lowest_set_bit(matches));
      if (starts_[0] + tail.size() == key.size() && spells(key, prefix(), tail)) return true;
    }
    return false;
  }

  // Returns the index of the first key that is not less than `key`.
  std::size_t lower_bound(std::string_view key) const {
    const std::string_view head = prefix();
    if (const int order = key.substr(0, head.size()).compare(head); order != 0)
      return order < 0 ? 0 : size();
    key.remove_prefix(head.size());
    if (key.empty()) return 0;
    // By slices, which compare as integers; then through the ties, if there can be any.
    const std::uint64_t wanted = sort_slice(key, 0);
    const auto below = [&](std::size_t n) {
      return slice_of(load<std::uint64_t>(text() + starts_[n]), suffix(n).size()) < wanted;
    };
    std::size_t i = 0;
    for (std::size_t left = size(); left > 0; left /= 2)
      i += below(i + left / 2) * (left - left / 2);
    while (key.size() >= 8 && i < size() && suffix(i) < key) ++i;
    return i;
  }

 private:
  static std::size_t lines(std::size_t text_bytes) {
    return 1 + (text_bytes + kCacheLine - 1) / kCacheLine;
  }

  static std::size_t text_bytes(Keys sorted) {
    const std::size_t shared = prefix_length(sorted);
    std::size_t bytes = shared;
    for (const std::string_view key : sorted) bytes += key.size() - shared;
    return bytes;
  }

  // Returns whether `key` is `head` and then `tail`, given that the lengths agree. A short key is
  // put together by copies of a fixed size, so that no branch depends on where the two meet.
  static bool spells(std::string_view key, std::string_view head, std::string_view tail) {
    if (key.size() > kWideCopy) return key.starts_with(head) && key.ends_with(tail);
    std::array<char, 2 * kWideCopy> whole;
    std::memcpy(whole.data(), head.data(), kWideCopy);
    std::memcpy(whole.data() + head.size(), tail.data(), kWideCopy);
    return same_bytes(whole.data(), key.data(), key.size());
  }

  const char* text() const { return reinterpret_cast<const char*>(this + 1); }
  template <class Simd>
  MEMBERBENCH_INLINE std::uint32_t match(std::uint8_t key_tag) const {
    return Simd::match_32(this, key_tag) & ((1U << count_) - 1);
  }

  std::array<std::uint8_t, kMaxKeys> tags_{};
  std::array<std::uint16_t, kMaxKeys + 1> starts_{};  // of each suffix, and the end of the last
  std::uint8_t count_ = 0;
  // Lines of text are kept in this type too, and a copy need not preserve padding, so it has none.
  [[maybe_unused]] std::uint8_t unused_ = 0;
};

static_assert(std::has_unique_object_representations_v<TreeLeaf>);

}  // namespace memberbench::detail

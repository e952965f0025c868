#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <string_view>

#include "../../hash.h"
#include "../../keys.h"
#include "../../pipeline.h"
#include "../bytes.h"
#include "../simd/dispatch.h"

namespace memberbench::detail {

// A handle to one leaf of a RadixTrie: up to about a thousand key suffixes in one block.
//
//   groups   a hash index; each cache line holds 21 tags, overflow bits and 21 record offsets
//   header
//   records  a length and the bytes: first a sorted run, then a short tail in order of arrival
//   marks    the offset of every 16th record of the sorted run, for binary search
//
// Records are only appended; erasing marks one dead. When the spare eighth is used up, the trie
// builds a new leaf. The handle is the block's address plus its number of groups, so a lookup
// goes straight to its group: one cache line for an absent key, two for a present one.
class TrieLeaf {
 public:
  static constexpr std::size_t kMaxKeys = 900;
  static constexpr std::size_t kMaxBytes = 48 << 10;  // unless the leaf holds a single key

  // Returns a leaf that holds nothing and has no room. It is shared, and destroy() leaves it alone.
  static TrieLeaf none() { return TrieLeaf(reinterpret_cast<char*>(&shared_empty) + 1); }

  // Returns a leaf of what follows the first `depth` bytes of each of the sorted, distinct keys.
  static TrieLeaf create(Keys keys, std::size_t depth, const Hasher& hasher) {
    std::size_t bytes = 0;
    for (const std::string_view key : keys) bytes += record_size(key.size() - depth);
    const std::size_t spare_keys = keys.size() / 8 + 2;
    const std::size_t capacity = bytes + std::min(bytes * spare_keys / keys.size(), kMaxBytes / 8);
    const std::size_t groups = (keys.size() + spare_keys + kGroupLoad - 1) / kGroupLoad;
    const std::size_t marks = (keys.size() + kMarkEvery - 1) / kMarkEvery;
    const TrieLeaf leaf = allocate(groups, block_size(groups, capacity, marks));
    std::uninitialized_value_construct_n(leaf.groups(), groups);
    new (&leaf.header()) Header{.capacity = static_cast<std::uint32_t>(capacity),
                                .sorted_bytes = static_cast<std::uint32_t>(bytes),
                                .room = static_cast<std::uint16_t>(keys.size() + spare_keys),
                                .marks = static_cast<std::uint16_t>(marks)};
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (i % kMarkEvery == 0) {
        store(leaf.mark(i / kMarkEvery), static_cast<Offset>(leaf.header().used_bytes));
      }
      const std::string_view suffix = keys[i].substr(depth);
      leaf.append(suffix, hasher(suffix));
    }
    return leaf;
  }

  TrieLeaf copy() const {
    if (block_size() == 0) return none();
    const TrieLeaf leaf = allocate(group_count(), block_size());
    std::memcpy(leaf.groups(), groups(), block_size());
    return leaf;
  }

  // Returns the size of the leaf's block, which is 0 for none().
  std::size_t block_size() const {
    return header().capacity == 0 ? 0
                                  : block_size(group_count(), header().capacity, header().marks);
  }

  void destroy() const {
    if (header().capacity > 0) ::operator delete(groups(), kAlignment);
  }

  static std::size_t record_size(std::size_t length) { return length + (length < kLong ? 1 : 3); }

  // A handle is never a multiple of the cache line size, which tells it from a node's address.
  static bool is_handle(const void* pointer) { return low_bits(pointer) != 0; }
  explicit TrieLeaf(void* handle) : handle_(static_cast<char*>(handle)) {}
  void* handle() const { return handle_; }

  template <class Simd = CompiledSimd>
  MEMBERBENCH_INLINE bool contains(std::string_view suffix, std::uint64_t hash) const {
    return find<Simd>(suffix, hash).group != nullptr;
  }

  void prefetch_group(std::uint64_t hash) const { prefetch(groups() + home(hash)); }

  // Prefetches the likeliest record. Returns false if the key is certainly absent.
  template <class Simd>
  MEMBERBENCH_INLINE bool prefetch_record(std::uint64_t hash) const {
    const Group& group = groups()[home(hash)];
    const std::uint32_t matches = group.match<Simd>(tag(hash));
    const Offset offset = group.offsets[lowest_set_bit(matches | 1U << (kSlots - 1))];
    const char* record = records() + offset;
    const char* wanted = matches != 0 ? record : handle_;
    prefetch(wanted);
    prefetch(wanted + 8);
    return (matches | (group.overflow & overflow_bit(hash))) != 0;
  }

  // Adds an absent suffix, unless the leaf is out of room.
  bool try_insert(std::string_view suffix, std::uint64_t hash) const {
    const Header& head = header();
    const bool fits = head.room > 0 && head.used_bytes <= UINT16_MAX &&
                      head.used_bytes + record_size(suffix.size()) <= head.capacity;
    if (fits) append(suffix, hash);
    return fits;
  }

  bool erase(std::string_view suffix, std::uint64_t hash) const {
    const auto [group, slot] = find(suffix, hash);
    if (group == nullptr) return false;
    group->tags[slot] = 0;
    char* record = records() + group->offsets[slot];
    store<std::uint8_t>(record, load<std::uint8_t>(record) | kDead);
    --header().live;
    ++header().dead;
    return true;
  }

  std::size_t size() const { return header().live; }
  bool is_mostly_dead() const { return header().dead > header().live; }

  // Visits the suffixes that start with `prefix` in order. Returns false once `visit` has.
  template <class Visit>
  bool for_each(std::string_view prefix, Visit visit) const {
    const Header& head = header();
    std::array<Offset, kMaxKeys / 8 + 2> tail;
    auto* tail_end = tail.data();
    for (std::size_t at = head.sorted_bytes; at < head.used_bytes; at = after(at)) {
      if (!is_dead(at) && text(at).starts_with(prefix)) *tail_end++ = static_cast<Offset>(at);
    }
    std::sort(tail.data(), tail_end, [this](Offset a, Offset b) { return text(a) < text(b); });

    const Offset* newer = tail.data();
    for (std::size_t at = lower_bound(prefix); at < head.sorted_bytes; at = after(at)) {
      if (!text(at).starts_with(prefix)) break;
      for (; newer != tail_end && text(*newer) < text(at); ++newer) {
        if (!visit(text(*newer))) return false;
      }
      if (!is_dead(at) && !visit(text(at))) return false;
    }
    for (; newer != tail_end; ++newer) {
      if (!visit(text(*newer))) return false;
    }
    return true;
  }

 private:
  using Offset = std::uint16_t;

  static constexpr unsigned kSlots = 21;
  static constexpr std::size_t kGroupLoad = 17;
  static constexpr std::size_t kMarkEvery = 16;
  static constexpr std::uint8_t kDead = 0x80;  // in a record's first byte, above its length
  static constexpr std::uint8_t kLong = 0x7f;  // in place of a length: the next two bytes hold it
  static constexpr std::align_val_t kAlignment{kCacheLine};
  static_assert((kMaxKeys + kMaxKeys / 8 + 2) / kGroupLoad + 1 < kCacheLine);

  struct alignas(kCacheLine) Group {
    std::array<std::uint8_t, kSlots> tags;  // 0 is a free slot
    std::uint8_t overflow;  // a bit for each eighth of the hashes that went on to the next group
    std::array<Offset, kSlots> offsets;

    template <class Simd = CompiledSimd>
    MEMBERBENCH_INLINE std::uint32_t match(std::uint8_t wanted) const {
      return Simd::match_32(this, wanted) & ((1U << kSlots) - 1);
    }
  };

  struct Header {
    std::uint32_t capacity;
    std::uint32_t sorted_bytes;
    std::uint32_t used_bytes = 0;
    std::uint16_t room;  // how many more records may be appended
    std::uint16_t marks;
    std::uint16_t live = 0;
    std::uint16_t dead = 0;
  };

  struct Empty {
    Group group;
    Header header;
  };
  static Empty shared_empty;

  struct Place {
    Group* group;
    unsigned slot;
  };

  static std::size_t block_size(std::size_t groups, std::size_t capacity, std::size_t marks) {
    return groups * sizeof(Group) + sizeof(Header) + capacity + marks * sizeof(Offset);
  }

  static TrieLeaf allocate(std::size_t groups, std::size_t bytes) {
    return TrieLeaf(static_cast<char*>(::operator new(bytes, kAlignment)) + groups);
  }

  static std::size_t low_bits(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer) % kCacheLine;
  }
  static std::uint8_t tag(std::uint64_t hash) {
    return std::max<std::uint8_t>(static_cast<std::uint8_t>(hash), 1);
  }
  static std::uint8_t overflow_bit(std::uint64_t hash) {
    return static_cast<std::uint8_t>(1U << (hash >> 8 & 7));
  }

  std::size_t group_count() const { return low_bits(handle_); }
  std::size_t home(std::uint64_t hash) const { return (hash >> 32) * group_count() >> 32; }
  std::size_t next(std::size_t group) const { return group + 1 == group_count() ? 0 : group + 1; }
  Group* groups() const { return reinterpret_cast<Group*>(handle_ - group_count()); }
  Header& header() const { return *reinterpret_cast<Header*>(groups() + group_count()); }
  char* records() const { return reinterpret_cast<char*>(&header() + 1); }
  char* mark(std::size_t i) const { return records() + header().capacity + i * sizeof(Offset); }

  bool is_dead(std::size_t at) const { return (load<std::uint8_t>(records() + at) & kDead) != 0; }

  std::string_view text(std::size_t at) const {
    const char* record = records() + at;
    const std::size_t length = load<std::uint8_t>(record) & kLong;
    if (length == kLong) [[unlikely]]
      return {record + 3, load<std::uint16_t>(record + 1)};
    return {record + 1, length};
  }

  std::size_t after(std::size_t at) const { return at + record_size(text(at).size()); }

  // The search ends: a leaf takes fewer records than it has slots, so some group never overflows.
  template <class Simd = CompiledSimd>
  MEMBERBENCH_INLINE Place find(std::string_view suffix, std::uint64_t hash) const {
    for (std::size_t index = home(hash);; index = next(index)) {
      Group& group = groups()[index];
      for (std::uint32_t matches = group.match<Simd>(tag(hash)); matches != 0;
           matches &= matches - 1) {
        const unsigned slot = lowest_set_bit(matches);
        if (same_key(text(group.offsets[slot]), suffix)) return {&group, slot};
      }
      if ((group.overflow & overflow_bit(hash)) == 0) [[likely]]
        return {nullptr, 0};
    }
  }

  void append(std::string_view suffix, std::uint64_t hash) const {
    std::size_t index = home(hash);
    for (; groups()[index].match(0) == 0; index = next(index)) {
      groups()[index].overflow |= overflow_bit(hash);
    }
    Header& head = header();
    Group& group = groups()[index];
    const unsigned slot = lowest_set_bit(group.match(0));
    group.tags[slot] = tag(hash);
    group.offsets[slot] = static_cast<Offset>(head.used_bytes);

    char* record = records() + head.used_bytes;
    const std::size_t size = record_size(suffix.size());
    store(record, static_cast<std::uint8_t>(std::min<std::size_t>(suffix.size(), kLong)));
    if (suffix.size() >= kLong) store(record + 1, static_cast<std::uint16_t>(suffix.size()));
    suffix.copy(record + size - suffix.size(), suffix.size());
    head.used_bytes += static_cast<std::uint32_t>(size);
    --head.room;
    ++head.live;
  }

  // Returns the offset of the first record of the sorted run, dead or alive, not less than `key`.
  std::size_t lower_bound(std::string_view key) const {
    std::size_t at = 0;
    for (std::size_t low = 0, high = header().marks; low < high;) {
      const std::size_t middle = (low + high) / 2;
      const auto marked = load<Offset>(mark(middle));
      if (text(marked) < key) {
        at = marked;
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    while (at < header().sorted_bytes && text(at) < key) at = after(at);
    return at;
  }

  char* handle_;
};

inline constinit TrieLeaf::Empty TrieLeaf::shared_empty{};

}  // namespace memberbench::detail

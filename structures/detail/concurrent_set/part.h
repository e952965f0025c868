#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "../../pipeline.h"
#include "../hashing/cuckoo.h"
#include "../simd/dispatch.h"
#include "atomics.h"
#include "slot_formats.h"
#include "unlocked_reads.h"

namespace memberbench::detail {

// One part of a PartedTable: a cuckoo table of a fixed size, for one writer and any readers.
//
// A key is in one of its two buckets, or else in the overflow, a search tree for keys that collide
// too much to fit. That holds between any two writes of a slot, since a key that moves is copied
// before it is overwritten. Two counters tell readers of these writes (Lamport, 1977).
//
// Any thread may call try_contains(), prefetch_buckets() and size(). The rest need the lock.
template <class Format>
class Part {
 public:
  using Slot = typename Format::Slot;
  static constexpr std::size_t kPieces = std::tuple_size_v<Slot>;
  using Probe = SlotProbe<kPieces>;

  // Line i has piece i of each slot.
  struct alignas(kCacheLine) Bucket {
    Vector16 lines[kPieces][kCuckooSlots];
  };

  // The buckets are all zeros, and their number is a power of two.
  Part(const Format& format, std::span<Bucket> buckets, std::size_t limit)
      : buckets_(buckets.data()),
        offset_mask_(buckets.size_bytes() - sizeof(Bucket)),
        limit_(limit),
        format_(format) {}

  void lock() { lock_.lock(); }
  void unlock() { lock_.unlock(); }

  std::size_t size() const { return atomic_read(size_); }
  std::size_t limit() const { return limit_; }
  std::size_t bucket_count() const { return offset_mask_ / sizeof(Bucket) + 1; }

  // It leaves out the buckets, which are borrowed.
  std::size_t memory_bytes() const {
    std::size_t bytes = heap_bytes(sizeof *this) + blocks_.memory_bytes();
    for (const auto& entry : overflow_)
      bytes += heap_bytes(4 * sizeof(void*) + sizeof entry) + heap_bytes(entry.first);
    return bytes;
  }

  // Returns whether some keys should leave before the next one is inserted.
  bool is_full() const { return size_ >= limit_ && inserts_to_admit_ == 0; }
  bool is_overfull() const { return size_ >= limit_ + limit_ / 32; }
  // Makes is_full() false for long enough to repay an attempt to move keys.
  void admit_more() { inserts_to_admit_ = size_ / 32 + 1; }

  void prefetch_buckets(std::uint64_t hash) const {
    for (const auto& line : first(hash).lines) prefetch(line);
    for (const auto& line : second(hash).lines) prefetch(line);
  }

  // Looks a key up without the lock. Returns false if `found` cannot be trusted.
  template <class Simd>
  MEMBERBENCH_INLINE bool try_contains(std::string_view key, const Probe& probe,
                                       bool& found) const {
    using Reads = UnlockedReads<Simd>;
    const std::uint64_t ended = atomic_read(writes_ended_);
    const auto is_unchanged = [&] { return atomic_read<__ATOMIC_SEQ_CST>(writes_begun_) == ended; };
    if constexpr (kHasBlocks) {
      const unsigned matches = match<Reads>(probe, Format::kAllButAddress);
      found = matches != 0;
      if (found) {
        const Place at = place(matches, probe.hash);
        const std::uint64_t* block = Format::block_of(read_words(at.bucket->lines[0][at.slot]));
        if (!is_unchanged() || !KeyBlocks::holds(block, key)) return false;
      }
    } else if constexpr (kPieces == 1) {
      found = Reads::any_slot(first(probe.hash).lines[0], second(probe.hash).lines[0],
                              probe.slot[0], kAllBits);
    } else {
      found = match<Reads>(probe) != 0;
    }
    return is_unchanged();
  }

  // Returns the key's slot, if it has one.
  std::optional<Slot> find(std::string_view key, const Probe& probe) const {
    if constexpr (kHasBlocks) {
      for (unsigned left = match(probe, Format::kAllButAddress); left != 0; left &= left - 1) {
        const Slot slot = get(place(left, probe.hash));
        if (KeyBlocks::holds(Format::block_of(slot[0]), key)) return slot;
      }
    } else {
      if (match(probe) != 0) return probe.slot;
    }
    const auto entry = overflow_.find(key);
    return entry == overflow_.end() ? std::nullopt : std::optional(entry->second);
  }

  // Inserts a key that is absent.
  void insert(std::string_view key, Probe probe) {
    if constexpr (kHasBlocks) probe.slot[0][1] = std::bit_cast<std::uint64_t>(blocks_.store(key));
    try {
      add_slot(probe);
    } catch (...) {
      release_block(key, probe.slot);
      throw;
    }
    inserts_to_admit_ -= inserts_to_admit_ > 0;
  }

  bool erase(std::string_view key, const Probe& probe) {
    const std::optional<Slot> slot = find(key, probe);
    if (!slot) return false;
    remove_slot({*slot, probe.hash});
    release_block(key, *slot);
    return true;
  }

  // These two leave a long key's block as it is, so they can move the key to another part.
  void add_slot(const Probe& probe) {
    if (const std::optional<Place> hole = make_hole(probe.hash)) [[likely]] {
      put(*hole, probe.slot);
    } else {
      add_to_overflow(probe.slot);
    }
    atomic_write(size_, size_ + 1);
  }

  void remove_slot(const Probe& probe) {
    if (const unsigned matches = match(probe)) [[likely]] {
      put(place(matches, probe.hash), Slot{});
    } else {
      remove_from_overflow(probe.slot);
    }
    atomic_write(size_, size_ - 1);
  }

  // Calls visit(slot, is_taken) with every slot. Most callers need not branch on the second.
  template <class Visit>
  void for_each_slot(Visit visit) const {
    if (size_ == 0) return;
    for (Bucket& bucket : std::span(buckets_, bucket_count())) {
      for (std::size_t i = 0; i < kCuckooSlots; ++i) {
        const Slot slot = get({&bucket, i});
        visit(slot, (slot.back()[0] | slot.back()[1]) != 0);
      }
    }
    for (const auto& entry : overflow_) visit(entry.second, true);
  }

  // No thread may be reading, and the table's other parts must be cleared as well.
  void clear() {
    std::fill_n(buckets_, bucket_count(), Bucket{});
    overflow_.clear();
    blocks_ = {};
    writes_begun_ = writes_ended_ = size_ = inserts_to_admit_ = 0;
  }

 private:
  using Place = CuckooPlace<Bucket*>;
  static constexpr bool kHasBlocks = std::is_same_v<typename Format::Blocks, KeyBlocks>;
  static constexpr Vector16 kAllBits{~std::uint64_t{0}, ~std::uint64_t{0}};

  // A part has at most 2^12 buckets. Bits 17 to 28 of a hash pick its first, and 29 to 40 its
  // second.
  Bucket& first(std::uint64_t hash) const { return bucket_by<17>(hash); }
  Bucket& second(std::uint64_t hash) const { return bucket_by<29>(hash); }

  template <int kLowestBit>
  Bucket& bucket_by(std::uint64_t hash) const {
    const std::size_t offset =
        std::rotr(hash, kLowestBit - std::countr_zero(sizeof(Bucket))) & offset_mask_;
    return *reinterpret_cast<Bucket*>(reinterpret_cast<char*>(buckets_) + offset);
  }

  // Returns a bit for each slot that matches: four for the first bucket, then four for the second.
  template <class Reads = CompiledSimd>
  MEMBERBENCH_INLINE unsigned match(const Probe& probe, Vector16 mask = kAllBits) const {
    const Bucket& one = first(probe.hash);
    const Bucket& other = second(probe.hash);
    unsigned matches = ~0U;
#pragma GCC unroll 2
    for (std::size_t i = 0; i < kPieces; ++i)
      matches &= Reads::match_slots(one.lines[i], other.lines[i], probe.slot[i], mask);
    return matches;
  }

  // Returns the place that the lowest set bit of `matches` stands for.
  Place place(unsigned matches, std::uint64_t hash) const {
    const unsigned i = lowest_set_bit(matches);
    return {i < kCuckooSlots ? &first(hash) : &second(hash), i % kCuckooSlots};
  }

  static unsigned free_slots(const Bucket* bucket) {
    return CompiledSimd::match_slots(bucket->lines[kPieces - 1], Vector16{}, kAllBits);
  }

  static Slot get(Place at) {
    Slot slot;
    for (std::size_t i = 0; i < kPieces; ++i) slot[i] = at.bucket->lines[i][at.slot];
    return slot;
  }

  void begin_write() { atomic_write<__ATOMIC_SEQ_CST>(writes_begun_, writes_begun_ + 1); }
  void end_write() { atomic_write(writes_ended_, writes_ended_ + 1); }

  void put(Place at, const Slot& slot) {
    begin_write();
    for (std::size_t i = 0; i < kPieces; ++i) write_words(at.bucket->lines[i][at.slot], slot[i]);
    end_write();
  }

  // Returns a place in one of the hash's buckets that may be overwritten. It prefers the emptier
  // bucket, so that fewer later keys find both of theirs full.
  std::optional<Place> make_hole(std::uint64_t hash) {
    const unsigned in_first = free_slots(&first(hash));
    const unsigned in_second = free_slots(&second(hash));
    if ((in_first | in_second) == 0) return make_hole_by_moving(hash);
    const bool takes_first = std::popcount(in_first) >= std::popcount(in_second);
    return place(in_second << kCuckooSlots | (in_first & -unsigned{takes_first}), hash);
  }

  [[gnu::noinline]] std::optional<Place> make_hole_by_moving(std::uint64_t hash) {
    const auto other = [this](Place at) {
      const std::uint64_t moving = format_.hash_of(get(at));
      return &first(moving) + (&second(moving) - at.bucket);
    };
    return free_a_slot(&first(hash), &second(hash), other, free_slots,
                       [this](Place from, Place to) { put(to, get(from)); });
  }

  // A write stays open while the overflow has any key, so that readers take the lock.
  [[gnu::noinline]] void add_to_overflow(const Slot& slot) {
    typename Format::Room room;
    overflow_.emplace(Format::key_of(slot, room), slot);
    if (overflow_.size() == 1) begin_write();
  }

  [[gnu::noinline]] void remove_from_overflow(const Slot& slot) {
    typename Format::Room room;
    overflow_.erase(overflow_.find(Format::key_of(slot, room)));
    if (overflow_.empty()) end_write();
  }

  void release_block([[maybe_unused]] std::string_view key, [[maybe_unused]] const Slot& slot) {
    if constexpr (kHasBlocks) blocks_.release(Format::block_of(slot[0]), key.size());
  }

  // These never change, and are on a cache line of their own. So a lookup can start to fetch its
  // buckets while the counters are still on their way from the core that last wrote them.
  Bucket* const buckets_;
  const std::size_t offset_mask_;
  const std::size_t limit_;
  const Format format_;

  alignas(kCacheLine) std::uint64_t writes_begun_ = 0;
  std::uint64_t writes_ended_ = 0;
  YieldingLock lock_;
  std::size_t size_ = 0;
  std::size_t inserts_to_admit_ = 0;

  std::map<std::string, Slot, std::less<>> overflow_;
  [[no_unique_address]] typename Format::Blocks blocks_;
};

}  // namespace memberbench::detail

#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detail/argument_checks.h"
#include "detail/concurrent_set/parted_table.h"
#include "detail/concurrent_set/slot_formats.h"
#include "detail/members/batch_calls.h"
#include "detail/members/container.h"
#include "detail/members/file_calls.h"
#include "detail/simd/dispatch.h"
#include "detail/storage/sorted_keys.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"
#include "sorting.h"

namespace memberbench {

// An exact hash set in which any threads may look up, insert and erase at once. Each of these calls
// takes effect at one moment between its start and its end. So of the threads that insert one key,
// exactly one is told that it is new, and from then on every thread finds it until it is erased.
//
// Layout: there are three tables, for keys of up to 15 bytes, of up to 31, and longer. The first
// two have their keys in their slots (detail/concurrent_set/slot_formats.h). A table is made of
// parts of 256 kB, each a cuckoo table with its own lock (part.h). A directory says which part owns
// each slice of the hashes, and a full part hands one slice over to another (parted_table.h). A
// lookup writes nothing and takes no lock, unless writers disturb it many times in a row or keys
// collide. The design follows MemC3 (Fan, Andersen and Kaminsky, 2013) in checking a version
// afterwards.
//
// Costs: the slots are about 79% full at any large size. A key takes 20 bytes in the first table,
// 41 in the second, and 20 and its own bytes in the third. No insert moves more than a part's keys.
// Erased keys leave room for new ones, and only shrink_to_fit() gives it back.
//
// Memory order. Shared words are written with release and read with acquire, or more strongly where
// it says so below. The argument uses only the C++ model, so it holds on Arm. For the vector loads
// that stand in for atomic ones on x86-64, see unlocked_reads.h.
//
//   write a slot: ++writes_begun; store its words; ++writes_ended
//   hand over:    copy the keys; store the new owner; ++hand_overs; remove the old copies
//   look up:      h = hand_overs; find the owner; e = writes_ended; load the slots;
//                 trust them only if writes_begun == e and hand_overs == h
//
// 1. The slots were all as they are between two writes. Having read e, the reader sees the first e
//    writes whole. If it loads a word of a later one, it also sees that one's ++writes_begun, which
//    came before the word's release, and so its check fails.
// 2. The part owned the key. If the reader saw the new owner, it sees the copies. If it saw the old
//    one, and also any later write to that part, it sees ++hand_overs, and its check fails.
// 3. A long key's block is read only once its address has passed check 1, and is never freed. It is
//    used again only after its slot was overwritten, so check 1 is repeated to cover its words.
// 4. No answer is stale. ++writes_begun, ++hand_overs, the reads in the check and the taking of a
//    lock are sequentially consistent. So a lookup that starts after a write has returned cannot
//    pass the check with older counts, even if nothing else orders the two threads.
class ConcurrentSet : public detail::BatchCalls<ConcurrentSet>,
                      public detail::FileCalls<ConcurrentSet> {
 public:
  static constexpr bool exact = true;
  // Any threads may call any members at once, except those that say "Exclusive". While one of those
  // runs, no other thread may use the set.
  static constexpr bool concurrent_reads = true;
  static constexpr bool concurrent_writes = true;
  static std::string kind() { return "concurrent_set"; }

  // Builds the set from keys in any order, which may repeat.
  explicit ConcurrentSet(KeySource keys = {}, const Options& options = {})
      : ConcurrentSet(planned(counts_of(keys.all()), options.capacity), options.seed) {
    insert_all(keys.all());
    const bool had_many_repeats = size() < keys.all().size() - keys.all().size() / 4;
    if (had_many_repeats) rebuild(planned(sizes(), options.capacity));
  }

  // Copies the keys that other.for_each() visits, so `other` may be in use.
  ConcurrentSet(const ConcurrentSet& other) : ConcurrentSet(other.sizes(), other.seed_) {
    merge(other);
  }

  // Exclusive to `other`, which is left empty and usable.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): an empty set allocates
  ConcurrentSet(ConcurrentSet&& other) : ConcurrentSet(Counts{}, secret_seed()) { swap(other); }

  // Exclusive. If it throws, it changes nothing.
  ConcurrentSet& operator=(ConcurrentSet other) {
    swap(other);
    return *this;
  }

  // Returns whether the key is in the set.
  MEMBERBENCH_FLATTEN bool contains(KeyView key) const {
    return look_up<detail::CompiledSimd>(key);
  }

  // Adds the key, and returns whether it was new. If it throws, the keys are as before.
  bool insert(KeyView key) {
    detail::check_length(key);
    return with_table(*this, key, [&](auto& table) { return table.insert(key); });
  }

  // Removes the key, and returns whether it was there.
  bool erase(KeyView key) {
    if (key.size() > kMaxKeyLength) return false;
    return with_table(*this, key, [&](auto& table) { return table.erase(key); });
  }

  // Returns the number of keys. It adds up the parts' counts, so it may be off by the inserts and
  // erases that run meanwhile.
  std::size_t size() const { return total(sizes()); }
  bool empty() const { return size() == 0; }

  // Calls `visit` with each key, in no particular order, until it returns false. The view is valid
  // during that call only. A key that is in the set throughout is visited once, and one that is
  // inserted or erased meanwhile at most once. A writer waits at most while one part's keys are
  // copied, and `visit` itself may use the set. save() and to_bytes() hold these same keys.
  template <class Visit>
  void for_each(Visit visit) const {
    const auto goes_on = detail::until_false(visit);
    for_each_batch([&](Keys keys) { return std::ranges::all_of(keys, goes_on); });
  }

  // Inserts the keys that other.for_each() visits, one by one. Both sets may be in use.
  void merge(const ConcurrentSet& other) {
    if (&other == this) return;
    other.for_each_batch([this](Keys keys) {
      insert_all(keys);
      return true;
    });
  }

  // Exclusive. Makes room for this many keys in all, with lengths like those that it has. A set of
  // under 4,096 keys makes room for 200,000 at most, and grows from there.
  void reserve(std::size_t capacity) {
    const Counts counts = sizes();
    const std::size_t keys = total(counts);
    if (total(planned(counts, capacity)) > std::max(room_, keys))
      rebuild(planned(counts, std::max(capacity, keys + keys / 8)));
  }

  // Exclusive. Removes every key, and keeps the room in the tables.
  void clear() {
    short_.clear();
    medium_.clear();
    long_.clear();
  }

  // Exclusive. Makes the set as small as one that is built from its keys.
  void shrink_to_fit() { rebuild(sizes()); }

  // Returns the bytes that it takes.
  std::size_t memory_bytes() const {
    return sizeof *this + short_.memory_bytes() + medium_.memory_bytes() + long_.memory_bytes();
  }

 private:
  friend BatchCalls;
  friend FileCalls;

  using Counts = std::array<std::size_t, 3>;  // of short, medium and long keys

  ConcurrentSet(const Counts& room, std::uint64_t seed)
      : short_(unique_seed(seed), room[0]),
        medium_(unique_seed(seed), room[1]),
        long_(unique_seed(seed), room[2]),
        seed_(seed),
        room_(total(room)) {}

  explicit ConcurrentSet(detail::FileReader& file) : ConcurrentSet(keys_in(file)) {}

  static std::vector<std::string_view> keys_in(detail::FileReader& file) {
    file.begin(kind(), detail::kNoHash);
    return detail::read_sorted_keys(file);
  }

  // The keys are sorted, so that sets with the same keys have the same file.
  void write(detail::FileWriter& file) const {
    file.begin(kind(), detail::kNoHash, 0);
    const auto stream = detail::keys_of(*this);
    KeySource keys(stream);
    detail::write_sorted_keys(
        file, [&](const auto& add) { std::ranges::for_each(sorted_unique(keys.all()), add); });
  }

  // No two tables hash alike. Otherwise keys that come in the order of one, as from for_each(),
  // would crowd into a few slices of the other.
  static std::uint64_t unique_seed(std::uint64_t seed) {
    static std::atomic<std::uint64_t> tables_made = 0;
    return seed + ++tables_made * detail::kGolden;
  }

  template <class Self, class Work>
  MEMBERBENCH_INLINE static bool with_table(Self& set, std::string_view key, Work work) {
    if (key.size() < 16) [[likely]]
      return work(set.short_);
    return key.size() < 32 ? work(set.medium_) : work(set.long_);
  }

  template <class Simd>
  MEMBERBENCH_INLINE bool look_up(std::string_view key) const {
    // With the commonest lengths apart, their path has no other branch on the length.
    if (detail::PackedSlots::fits_fast_path(key)) [[likely]]
      return short_.contains<Simd>(key);
    if (detail::has_length_between<16, 31>(key)) [[likely]]
      return medium_.contains<Simd>(key);
    return contains_other(key);
  }

  [[gnu::noinline]] MEMBERBENCH_FLATTEN bool contains_other(std::string_view key) const {
    if (key.size() < 4) return short_.contains<detail::CompiledSimd>(key);
    return key.size() <= kMaxKeyLength && long_.contains<detail::CompiledSimd>(key);
  }

  // Calls visit(i) for each key in turn, some time after its buckets were prefetched.
  template <class Simd, class Batch, class Visit>
  MEMBERBENCH_INLINE void with_prefetching(Batch keys, Visit visit) const {
    pipeline<32>(
        keys.size(), [&](std::size_t i) { return std::string_view(keys[i]); },
        [&](std::string_view key) {
          with_table(*this, key, [&](const auto& table) {
            table.template prefetch_for<Simd>(key);
            return true;
          });
        },
        visit);
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    with_prefetching<Simd>(
        keys, [&](std::size_t i, std::string_view key) { found[i] = look_up<Simd>(key); });
  }

  void insert_all(Keys keys) {
    with_prefetching<detail::CompiledSimd>(
        keys, [this](std::size_t /*i*/, std::string_view key) { insert(key); });
  }

  template <class Visit>
  bool for_each_batch(Visit visit) const {
    return short_.for_each_batch(visit) && medium_.for_each_batch(visit) &&
           long_.for_each_batch(visit);
  }

  Counts sizes() const { return {short_.size(), medium_.size(), long_.size()}; }
  static std::size_t total(const Counts& counts) { return counts[0] + counts[1] + counts[2]; }

  static Counts counts_of(Keys keys) {
    Counts counts{};
    for (const std::string_view key : keys) {
      detail::check_length(key);
      ++counts[std::min<std::size_t>(key.size() / 16, 2)];
    }
    return counts;
  }

  // Scales the counts up to `capacity` keys, as far as they are a fair sample.
  static Counts planned(Counts counts, std::size_t capacity) {
    detail::check_capacity(capacity);
    const std::size_t keys = total(counts);
    if (keys < 4096) capacity = std::min<std::size_t>(capacity, 200'000);
    if (capacity <= keys) return counts;
    if (keys == 0) return {capacity, 0, 0};
    for (std::size_t& count : counts)
      count = static_cast<std::size_t>(static_cast<__uint128_t>(count) * capacity / keys);
    return counts;
  }

  void rebuild(const Counts& room) {
    ConcurrentSet fresh(room, seed_);
    fresh.merge(*this);
    swap(fresh);
  }

  void swap(ConcurrentSet& other) noexcept {
    std::swap(short_, other.short_);
    std::swap(medium_, other.medium_);
    std::swap(long_, other.long_);
    std::swap(seed_, other.seed_);
    std::swap(room_, other.room_);
  }

  detail::PartedTable<detail::ShortKeys> short_;
  detail::PartedTable<detail::MediumKeys> medium_;
  detail::PartedTable<detail::LongKeys> long_;
  std::uint64_t seed_;
  std::size_t room_;  // how many keys the tables were made for
};

}  // namespace memberbench

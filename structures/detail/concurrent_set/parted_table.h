#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "../../hash.h"
#include "../../keys.h"
#include "../../pipeline.h"
#include "../hashing/mixing.h"
#include "atomics.h"
#include "bucket_memory.h"
#include "part.h"

namespace memberbench::detail {

// A set of the keys of one slot format, which grows a little at a time.
//
// The top bits of a hash pick a *slice*, and a directory names the part that owns each slice, as in
// extendible hashing (Fagin, Nievergelt, Pippenger and Strong, 1979). A part that split in two
// would leave both halves under half full. So a full part *hands over* just one slice, of the 6 to
// 12 that it has on average, to the newest part. Only while the table is one small part does that
// hand all its keys to a part of twice the size.
//
// No part or directory is freed before the table is. A thread takes `growth_lock_` before any
// part's lock, and holds two parts' locks only while it holds that one.
template <class Format>
class PartedTable {
 public:
  // Makes room for this many keys.
  PartedTable(std::uint64_t seed, std::size_t keys)
      : format_{Hasher(seed)}, memory_(keys * sizeof(Slot)) {
    std::size_t buckets = kFewestBuckets;
    while (buckets < kMostBuckets && limit_for(buckets, 0) < keys) buckets *= 2;
    if (buckets < kMostBuckets || keys <= planned_keys(0)) {
      publish(std::vector<Part*>(kFewestSlices, &add_part(buckets)));
      return;
    }
    std::vector<Part*> owners(std::bit_ceil(kSlicesPerPart * (keys / planned_keys(0) + 1)));
    const std::size_t keys_per_slice = keys / owners.size() + 1;
    for (std::span<Part*> left = owners; !left.empty();) {
      const std::size_t slices =
          std::min(planned_keys(parts_.size()) / keys_per_slice, left.size());
      std::ranges::fill(left.first(slices), &add_part(kMostBuckets));
      left = left.subspan(slices);
    }
    publish(std::move(owners));
  }

  std::size_t size() const {
    const std::scoped_lock no_growth(growth_lock_);
    return sum_of_sizes();
  }

  std::size_t memory_bytes() const {
    const std::scoped_lock no_growth(growth_lock_);
    std::size_t bytes = memory_.memory_bytes() + heap_bytes(parts_.capacity() * sizeof(void*)) +
                        heap_bytes(directories_.capacity() * sizeof(void*));
    for (const auto& directory : directories_)
      bytes += heap_bytes(sizeof(Directory)) + heap_bytes(directory->owners.size() * sizeof(void*));
    for (const auto& part : parts_) {
      const std::scoped_lock locked(*part);
      bytes += part->memory_bytes();
    }
    return bytes;
  }

  template <class Simd>
  MEMBERBENCH_INLINE void prefetch_for(std::string_view key) const {
    const std::uint64_t hash = format_.template probe<Simd>(key).hash;
    owner(hash).prefetch_buckets(hash);
  }

  template <class Simd>
  MEMBERBENCH_INLINE bool contains(std::string_view key) const {
    bool found = false;
    if (try_contains<Simd>(key, found)) [[likely]]
      return found;
    return contains_after_conflict(key);
  }

  MEMBERBENCH_FLATTEN bool insert(std::string_view key) {
    const Probe probe = format_.template probe<CompiledSimd>(key);
    for (;; grow(probe.hash)) {
      const Locked part = lock_owner(probe.hash);
      if (part->find(key, probe)) return false;
      // A full part takes a few more keys, rather than wait for another thread to finish growing.
      if (part->is_full() && (part->is_overfull() || !growth_lock_.is_held())) [[unlikely]]
        continue;
      part->insert(key, probe);
      return true;
    }
  }

  MEMBERBENCH_FLATTEN bool erase(std::string_view key) {
    const Probe probe = format_.template probe<CompiledSimd>(key);
    return lock_owner(probe.hash)->erase(key, probe);
  }

  // Calls `visit` with a batch of keys at a time until it returns false, and returns whether it
  // never did. All the keys of a slice are copied at one moment, and `visit` runs under no lock.
  template <class Visit>
  bool for_each_batch(Visit visit) const {
    std::vector<bool> is_done(kFewestSlices);
    std::string bytes;
    std::vector<std::size_t> offsets;
    for (std::size_t next = 0; next < is_done.size(); ++next) {
      if (is_done[next]) continue;
      const std::uint64_t first_hash = next << shift_for(is_done.size());
      Locked part = lock_owner(first_hash);
      const Directory& directory = *atomic_read(directory_);
      while (is_done.size() < directory.owners.size()) is_done = each_twice(is_done);
      next = first_hash >> directory.shift;

      bytes.clear();
      offsets.assign(1, 0);
      std::vector<std::size_t> slices;
      part->for_each_slot([&](const Slot& slot, bool is_taken) {
        const std::size_t slice = format_.hash_of(slot) >> directory.shift;
        if (!is_taken || slice < next || is_done[slice]) return;
        typename Format::Room room;
        offsets.push_back(bytes.append(Format::key_of(slot, room)).size());
        slices.push_back(slice);
      });
      part.reset();
      for (const std::size_t slice : slices) is_done[slice] = true;
      if (!visit(Keys(KeyColumn{bytes.data(), offsets}.views()))) return false;
    }
    return true;
  }

  // No other thread may be using the table.
  void clear() {
    for (const auto& part : parts_) part->clear();
  }

 private:
  using Part = detail::Part<Format>;
  using Slot = typename Part::Slot;
  using Probe = typename Part::Probe;
  using Bucket = typename Part::Bucket;

  struct Directory {
    std::size_t shift;  // turns a hash into its slice
    std::vector<Part*> owners;
  };

  struct Unlock {
    void operator()(Part* part) const { part->unlock(); }
  };
  using Locked = std::unique_ptr<Part, Unlock>;

  // With smaller parts, the directory and the counters of a large table would not stay in cache.
  // With larger ones, a hand-over would take longer.
  static constexpr std::size_t kMostBuckets = (256 << 10) / sizeof(Bucket);
  static constexpr std::size_t kFewestBuckets = 8;
  static constexpr std::size_t kSlicesPerPart = 6;  // at least, on average
  static constexpr std::size_t kFewestSlices = 8;

  // Returns how many keys make a part full. Parts of the greatest size take 80% to 90% of their
  // slots, by their number, so that they do not all fill up at the same size of the table.
  static std::size_t limit_for(std::size_t buckets, std::size_t number) {
    const std::size_t slots = buckets * kCuckooSlots;
    if (buckets < kMostBuckets) return slots * 7 / 10;
    return slots * 8 / 10 + reduce(number * kGolden, slots / 10);
  }

  // It leaves a margin for slices that get more keys than the average.
  static std::size_t planned_keys(std::size_t number) {
    return limit_for(kMostBuckets, number) * 96 / 100;
  }

  static std::size_t shift_for(std::size_t slices) {
    return static_cast<std::size_t>(std::countl_zero(slices)) + 1;
  }

  template <class T>
  static std::vector<T> each_twice(const std::vector<T>& items) {
    std::vector<T> doubled(2 * items.size());
    for (std::size_t i = 0; i < doubled.size(); ++i) doubled[i] = items[i / 2];
    return doubled;
  }

  Part& owner(std::uint64_t hash) const {
    const Directory& directory = *atomic_read(directory_);
    return *atomic_read(directory.owners[hash >> directory.shift]);
  }

  // A slice changes its owner only under the owner's lock.
  Locked lock_owner(std::uint64_t hash) const {
    for (;;) {
      Part& part = owner(hash);
      part.prefetch_buckets(hash);
      part.lock();
      if (&owner(hash) == &part) [[likely]]
        return Locked(&part);
      part.unlock();
    }
  }

  template <class Simd>
  MEMBERBENCH_INLINE bool try_contains(std::string_view key, bool& found) const {
    const Probe probe = format_.template probe<Simd>(key);
    const std::uint64_t hand_overs = atomic_read(hand_overs_);
    return owner(probe.hash).template try_contains<Simd>(key, probe, found) &&
           atomic_read<__ATOMIC_SEQ_CST>(hand_overs_) == hand_overs;
  }

  // The lock is the way into a part's overflow, and keeps a busy writer from starving a reader.
  [[gnu::noinline]] bool contains_after_conflict(std::string_view key) const {
    constexpr int kAttempts = 16;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      if (bool found = false; try_contains<CompiledSimd>(key, found)) return found;
    }
    const Probe probe = format_.template probe<CompiledSimd>(key);
    return lock_owner(probe.hash)->find(key, probe).has_value();
  }

  std::size_t sum_of_sizes() const {
    std::size_t keys = 0;
    for (const auto& part : parts_) keys += part->size();
    return keys;
  }

  Part& add_part(std::size_t buckets) {
    return *parts_.emplace_back(
        std::make_unique<Part>(format_, memory_.take(buckets), limit_for(buckets, parts_.size())));
  }

  void publish(std::vector<Part*> owners) {
    const std::size_t shift = shift_for(owners.size());
    directories_.push_back(std::make_unique<Directory>(Directory{shift, std::move(owners)}));
    atomic_write(directory_, directories_.back().get());
  }

  // Afterwards, the part that owns the hash is not full, unless other threads have filled it again.
  [[gnu::noinline]] void grow(std::uint64_t hash) {
    const std::scoped_lock growing(growth_lock_);
    if (directory_->owners.size() < kSlicesPerPart * large_parts())
      publish(each_twice(directory_->owners));
    const Locked from = lock_owner(hash);
    if (!from->is_full()) return;

    const bool is_small = from->bucket_count() < kMostBuckets;
    const std::size_t first = is_small ? 0 : hash >> directory_->shift;
    const std::size_t slices = is_small ? directory_->owners.size() : 1;
    const std::vector<Probe> moving = slots_of(*from, first, slices);
    Part* const to = is_small ? &add_part(2 * from->bucket_count()) : taker(*from, moving.size());
    if (to == nullptr) return from->admit_more();
    hand_over(*from, *to, moving, std::span(directory_->owners).subspan(first, slices));
  }

  std::size_t large_parts() const {
    const auto is_small = [](const auto& part) { return part->bucket_count() < kMostBuckets; };
    return static_cast<std::size_t>(parts_.end() - std::ranges::find_if_not(parts_, is_small));
  }

  std::vector<Probe> slots_of(const Part& part, std::size_t first, std::size_t slices) const {
    std::vector<Probe> found;
    const std::size_t shift = directory_->shift;
    part.for_each_slot([&](const Slot& slot, bool is_taken) {
      const std::uint64_t hash = format_.hash_of(slot);
      if (is_taken & ((hash >> shift) - first < slices)) found.push_back({slot, hash});
    });
    return found;
  }

  // Returns the part that is to take a slice of this many keys. Keys that collide can fill a slice
  // beyond any part's room, or fill one part after another as they come and go. It returns null
  // then, so that the number of parts stays in proportion to the most keys that there have been.
  Part* taker(const Part& from, std::size_t keys) {
    Part& newest = *parts_.back();
    if (&newest != &from && newest.size() + keys < newest.limit()) return &newest;
    const bool is_half_empty = sum_of_sizes() < large_parts() * kMostBuckets * kCuckooSlots / 2;
    return is_half_empty || keys >= planned_keys(0) ? nullptr : &add_part(kMostBuckets);
  }

  // Readers go on meanwhile, since the keys are in both parts while the directory changes.
  MEMBERBENCH_FLATTEN void hand_over(Part& from, Part& to, std::span<const Probe> moving,
                                     std::span<Part*> owners) {
    const std::scoped_lock locked(to);
    std::size_t copied = 0;
    try {
      pipeline<16>(
          moving.size(), [&](std::size_t i) { return moving[i].hash; },
          [&](std::uint64_t hash) { to.prefetch_buckets(hash); },
          [&](std::size_t i, std::uint64_t /*hash*/) {
            to.add_slot(moving[i]);
            ++copied;
          });
    } catch (...) {
      for (const Probe& probe : moving.first(copied)) to.remove_slot(probe);
      throw;
    }
    for (Part*& entry : owners) atomic_write(entry, &to);
    atomic_write<__ATOMIC_SEQ_CST>(hand_overs_, hand_overs_ + 1);
    for (const Probe& probe : moving) from.remove_slot(probe);
  }

  // Every lookup reads these.
  Format format_;
  Directory* directory_ = nullptr;
  std::uint64_t hand_overs_ = 0;

  // The lock guards these. It is in their midst, away from the members that lookups read.
  BucketMemory<Bucket> memory_;
  mutable YieldingLock growth_lock_;
  std::vector<std::unique_ptr<Part>> parts_;             // the small ones first
  std::vector<std::unique_ptr<Directory>> directories_;  // the current one last
};

}  // namespace memberbench::detail

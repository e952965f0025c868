#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "../../pipeline.h"
#include "../bytes.h"
#include "state.h"

namespace memberbench::detail {

// The batch lookup of a PackedSet whose table is too large for a core's own cache.
//
// A block of keys goes through its stages as lists of the keys that have no answer yet. They shrink
// in place without a branch.
template <class Simd>
class PackedBatchSearch {
 public:
  static constexpr std::size_t kBlock = 1024;

  // `room` has a probe for each key of a block.
  PackedBatchSearch(const PackedSetState& set, PackedSlots::Probe* room, bool* answers)
      : set_(set), probes_(room), answers_(answers) {}

  template <class Batch>
  MEMBERBENCH_INLINE void run(Batch block) const {
    std::array<std::uint16_t, kBlock> fast;
    std::array<std::uint16_t, kBlock> others;
    std::size_t count = 0;
    for (std::size_t i = 0; i < block.size(); ++i) {
      fast[count] = others[i - count] = static_cast<std::uint16_t>(i);
      count += PackedSlots::fits_fast_path(block[i]);
    }
    std::fill_n(answers_, block.size(), false);

    const auto locate_fast = [&](std::size_t i) {
      return probes_[i] = set_.slots_.locate_fast(block[i]);
    };
    const auto locate = [&](std::size_t i) { return probes_[i] = set_.slots_.locate(block[i]); };
    const auto located = [&](std::size_t i) { return probes_[i]; };
    const PendingKeys first{fast.data(), count};
    const PendingKeys spilled = set_.table_.has_sieve()
                                    ? search_bucket<false>(sift(first, locate_fast), located)
                                    : search_bucket<false>(first, locate_fast);
    search_bucket<true>(spilled, located);
    search_other_lengths(sift({others.data(), block.size() - count}, locate), block);
  }

 private:
  using Bucket = SlotTable::Bucket;
  using Probe = PackedSlots::Probe;
  using PendingKeys = std::span<std::uint16_t>;

  template <class Locate>
  MEMBERBENCH_INLINE PendingKeys sift(PendingKeys pending, Locate probe_of) const {
    std::size_t kept = 0;
    for (const std::uint16_t i : pending) {
      pending[kept] = i;
      kept += set_.table_.may_hold(probe_of(i).hash);
    }
    return pending.first(kept);
  }

  // Returns the keys that may have spilled from this bucket.
  template <bool kSecond, class Locate>
  MEMBERBENCH_INLINE PendingKeys search_bucket(PendingKeys pending, Locate probe_of) const {
    std::size_t kept = 0;
    pipeline(
        pending.size(),
        [&](std::size_t n) { return &set_.table_.either(probe_of(pending[n]).hash, kSecond); },
        [](const Bucket* bucket) { prefetch(bucket); },
        [&](std::size_t n, const Bucket* bucket) {
          const std::size_t i = pending[kept] = pending[n];
          const bool found = answers_[i] = bucket->match<Simd>(probes_[i].slot) != 0;
          kept += bucket->spilled(probes_[i].hash) & !found;
        });
    return pending.first(kept);
  }

  template <class Batch>
  MEMBERBENCH_INLINE void search_other_lengths(PendingKeys pending, Batch block) const {
    const SlotTable& table = set_.table_;
    std::size_t kept = 0;
    pipeline<32>(
        pending.size(), [&](std::size_t n) { return probes_[pending[n]]; },
        [&](const Probe& probe) { table.prefetch_both(probe.hash); },
        [&](std::size_t n, const Probe& probe) {
          const std::size_t i = pending[kept] = pending[n];
          const unsigned matches =
              table.match<Simd>(probe.slot, probe.hash, PackedSlots::kAllButOffset);
          probes_[i].slot = table.slot(matches | 0x80, probe.hash);  // It is the likeliest.
          answers_[i] = matches != 0;  // This is final for a key of under 4 bytes.
          kept += (matches != 0) & !PackedSlots::is_short(block[i]);
        });
    pipeline<32>(
        kept, [&](std::size_t n) { return set_.arena_.key_of(probes_[pending[n]].slot); },
        [](std::string_view stored) {
          prefetch(stored.data());
          prefetch(stored.data() + stored.size());
        },
        [&](std::size_t n, std::string_view stored) {
          const std::string_view key = block[pending[n]];
          answers_[pending[n]] = same_key(stored, key) || set_.holds_any<Simd>(key);
        });
  }

  const PackedSetState& set_;
  Probe* probes_;
  bool* answers_;
};

}  // namespace memberbench::detail

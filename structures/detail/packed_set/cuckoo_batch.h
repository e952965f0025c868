#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "../../pipeline.h"
#include "../bytes.h"
#include "cuckoo_set.h"

namespace memberbench::detail {

// The batch lookup of a CuckooSet, for one block of keys. They go through its stages as lists of
// those that have no answer yet, which shrink in place without a branch.
template <class Simd>
class CuckooBatch {
 public:
  using Probe = PackedSlots::Probe;
  using PendingKeys = std::span<std::uint16_t>;

  // `room` has a probe for each key of the block.
  CuckooBatch(const CuckooSet& set, Probe* room, bool* answers)
      : set_(set), probes_(room), answers_(answers) {}

  // Answers for keys that fit the fast path. It reads a second bucket only where it must.
  template <class Batch>
  MEMBERBENCH_INLINE void search_fast(Batch block, PendingKeys pending) const {
    const PendingKeys spilled = search_bucket<false>(pending, [&](std::size_t i) {
      return probes_[i] = set_.slots_.locate_fast<Simd>(block[i]);
    });
    search_bucket<true>(spilled, [&](std::size_t i) { return probes_[i]; });
  }

  // Answers for keys of any lengths.
  template <class Batch>
  MEMBERBENCH_INLINE void search_any(Batch block, PendingKeys pending) const {
    const SlotTable& table = set_.table_;
    std::size_t kept = 0;
    pipeline<32>(
        pending.size(), [&](std::size_t n) { return set_.slots_.locate<Simd>(block[pending[n]]); },
        [&](const Probe& probe) { table.prefetch_both(probe.hash); },
        [&](std::size_t n, const Probe& probe) {
          const std::size_t i = pending[kept] = pending[n];
          const bool is_short = PackedSlots::is_short(block[i]);
          const unsigned matches =
              table.match<Simd>(probe.slot, probe.hash,
                                is_short ? ~SlotTable::kSpillBits : PackedSlots::kAllButOffset);
          probes_[i].slot = table.slot(matches | 0x80, probe.hash);  // It is the likeliest.
          answers_[i] = matches != 0;  // This is final for a short key.
          kept += (matches != 0) & !is_short;
        });
    pipeline<32>(
        kept, [&](std::size_t n) { return set_.arena_.key_of(probes_[pending[n]].slot); },
        [](std::string_view stored) {
          prefetch(stored.data());
          prefetch(stored.data() + stored.size());
        },
        [&](std::size_t n, std::string_view stored) {
          const std::string_view key = block[pending[n]];
          answers_[pending[n]] = same_key(stored, key) || set_.contains_any<Simd>(key);
        });
  }

 private:
  using Bucket = SlotTable::Bucket;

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

  const CuckooSet& set_;
  Probe* probes_;
  bool* answers_;
};

}  // namespace memberbench::detail

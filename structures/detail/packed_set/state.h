#pragma once

#include <cstdint>
#include <string_view>

#include "../../hash.h"
#include "../../options.h"
#include "../bytes.h"
#include "key_arena.h"
#include "packed_slots.h"
#include "slot_table.h"

namespace memberbench::detail {

// What a PackedSet holds, and the search for a key of any length in it.
struct PackedSetState {
  // Returns a result of SlotTable::match() whose lowest set bit is the key's slot, or 0 if it is
  // absent.
  template <class Simd>
  MEMBERBENCH_INLINE unsigned find_slot(std::string_view key,
                                        const PackedSlots::Probe& probe) const {
    if (PackedSlots::is_short(key)) return table_.match<Simd>(probe.slot, probe.hash);
    unsigned matches = table_.match<Simd>(probe.slot, probe.hash, PackedSlots::kAllButOffset);
    // The lengths matched. Taking the caller's lets the comparison's branches resolve early.
    while (matches != 0 && !same_bytes(arena_.key_of(table_.slot(matches, probe.hash)).data(),
                                       key.data(), key.size())) {
      matches &= matches - 1;
    }
    return matches;
  }

  template <class Simd>
  MEMBERBENCH_INLINE bool holds_any(std::string_view key) const {
    const PackedSlots::Probe probe = slots_.locate(key);
    return table_.may_hold(probe.hash) && find_slot<Simd>(key, probe) != 0;
  }

  // It reads both buckets at once and takes no branch on them, so later lookups start meanwhile.
  template <class Simd>
  MEMBERBENCH_INLINE bool holds(std::string_view key) const {
    if (!PackedSlots::fits_fast_path(key)) [[unlikely]]
      return holds_any<Simd>(key);
    const PackedSlots::Probe probe = slots_.locate_fast(key);
    return table_.may_hold(probe.hash) && table_.holds<Simd>(probe.slot, probe.hash);
  }

  std::uint64_t seed_ = secret_seed();
  PackedSlots slots_{Hasher(seed_)};
  SlotTable table_;
  KeyArena arena_;
  std::size_t size_ = 0;
  // Below the first limit an insert tries its first bucket alone, and at the second the table
  // doubles. Both are 0 while the arrays may be borrowed, so inserts need no other check for that.
  std::size_t quick_limit_ = 0;
  std::size_t limit_ = 0;
};

}  // namespace memberbench::detail

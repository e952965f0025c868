#pragma once

// The parts that batch lookups are built from. A contender of your own may use them too.

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <stdexcept>

#include "detail/simd/inlining.h"
#include "keys.h"

namespace memberbench {

inline constexpr std::size_t kCacheLine = 64;

// Starts to load a cache line. It is always inlined, because GCC takes a function that only
// prefetches for one without effect, and drops calls to it. The empty statement keeps that from
// happening to the callers too.
[[gnu::always_inline]] inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

namespace detail {

// Returns a view of a batch's keys that is cheap to copy, and has size(), subspan() and operator[].
template <std::ranges::contiguous_range Strings>
auto batch_view(const Strings& keys) {
  return std::span<const std::ranges::range_value_t<Strings>>(keys);
}

template <class Offset>
KeyColumn<Offset> batch_view(KeyColumn<Offset> keys) {
  return keys;
}

}  // namespace detail

// Throws std::invalid_argument unless there is room for an answer to each key.
template <class Batch = Keys>
void check_room(const Batch& keys, std::span<bool> found) {
  if (found.size() < std::size(keys)) throw std::invalid_argument("fewer answers than keys");
}

// For each i below `count`, in order: state = start(i), then fetch(state), which prefetches, and
// `kAhead` items later, when the memory has arrived, finish(i, state).
//
// A prefetch that misses the TLB holds up retirement until its page is found. Issued eight in a
// row, their page walks overlap; spread one to an item, a filter's lookups take a fifth longer.
template <std::size_t kAhead = 64, class Start, class Fetch, class Finish>
MEMBERBENCH_FLATTEN MEMBERBENCH_INLINE inline void pipeline(std::size_t count, Start start,
                                                            Fetch fetch, Finish finish) {
  constexpr std::size_t kGroup = 8;
  static_assert(kAhead % kGroup == 0);
  std::array<decltype(start(0)), kAhead> ring;
  const std::size_t lead = std::min(kAhead, count);
  std::size_t next = 0;
  for (; next < lead; ++next) ring[next] = start(next);
  for (std::size_t i = 0; i < lead; ++i) fetch(ring[i]);
  for (; next + kGroup <= count; next += kGroup) {
    auto* const group = &ring[next % kAhead];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kGroup; ++i) {
      finish(next + i - kAhead, group[i]);
      group[i] = start(next + i);
    }
    for (std::size_t i = 0; i < kGroup; ++i) fetch(group[i]);
  }
  for (std::size_t i = next - lead; i < count; ++i) {
    finish(i, ring[i % kAhead]);
    if (next < count) fetch(ring[i % kAhead] = start(next++));
  }
}

// Does a batch lookup, in which found[i] = finish(keys[i], start(keys[i])). The keys are Keys, a
// KeyColumn, or an array or a vector of strings.
template <std::size_t kAhead = 64, class Batch = Keys, class Start, class Fetch, class Finish>
MEMBERBENCH_FLATTEN MEMBERBENCH_INLINE inline void lookup_pipeline(const Batch& keys,
                                                                   std::span<bool> found,
                                                                   Start start, Fetch fetch,
                                                                   Finish finish) {
  check_room(keys, found);
  pipeline<kAhead>(
      keys.size(), [=, view = detail::batch_view(keys)](std::size_t i) { return start(view[i]); },
      fetch,
      [=, view = detail::batch_view(keys)](std::size_t i, const auto& state) {
        found[i] = finish(view[i], state);
      });
}

// Does a batch lookup whose searches take several dependent reads. `search` takes the keys a block
// at a time, and moves the whole block one read forward before it starts on the next.
template <std::size_t kBlock, class Batch = Keys, class Search>
MEMBERBENCH_FLATTEN MEMBERBENCH_INLINE inline void lookup_blocks(const Batch& keys,
                                                                 std::span<bool> found,
                                                                 Search search) {
  check_room(keys, found);
  for (std::size_t first = 0; first < std::size(keys); first += kBlock) {
    search(detail::batch_view(keys).subspan(first, std::min(kBlock, std::size(keys) - first)),
           found.data() + first);
  }
}

}  // namespace memberbench

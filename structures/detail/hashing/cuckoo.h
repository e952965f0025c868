#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "../bytes.h"
#include "../simd/inlining.h"

namespace memberbench::detail {

inline constexpr std::size_t kCuckooSlots = 4;

template <class Bucket>
struct CuckooPlace {
  Bucket bucket;
  std::size_t slot;
};

// Frees a slot in one of two full buckets by the shortest chain of moves, found breadth first
// (Li, Andersen, Kaminsky and Freedman, 2014). Nothing moves unless a chain is found.
//
//   other(place)    the bucket that the entry there could move to
//   free(bucket)    a bit for each free slot
//   move(from, to)  copies an entry
template <class Bucket, class Other, class Free, class Move>
MEMBERBENCH_FLATTEN MEMBERBENCH_INLINE std::optional<CuckooPlace<Bucket>> free_a_slot(
    Bucket first, Bucket second, Other other, Free free, Move move) {
  using Place = CuckooPlace<Bucket>;
  // The entries of reached[i] lead on to reached[2 + 4i] to reached[5 + 4i].
  std::array<Bucket, 2 + 8 + 32 + 128 + 512> reached;
  reached[0] = first;
  reached[1] = second;
  for (std::size_t parent = 0, next = 2; next < reached.size(); ++parent, next += kCuckooSlots) {
    // No branch between the four, so that their cache misses overlap.
    for (std::size_t i = 0; i < kCuckooSlots; ++i)
      reached[next + i] = other(Place{reached[parent], i});
    unsigned vacancies = 0;
    for (std::size_t i = 0; i < kCuckooSlots; ++i)
      vacancies |= free(reached[next + i]) << kCuckooSlots * i;
    if (vacancies == 0) continue;

    const std::size_t vacancy = lowest_set_bit(vacancies);
    std::size_t step = next + vacancy / kCuckooSlots;
    Place hole{reached[step], vacancy % kCuckooSlots};
    for (; step >= 2; step = (step - 2) / kCuckooSlots) {
      const Place from{reached[(step - 2) / kCuckooSlots], (step - 2) % kCuckooSlots};
      move(from, hole);
      hole = from;
    }
    return hole;
  }
  return std::nullopt;
}

}  // namespace memberbench::detail

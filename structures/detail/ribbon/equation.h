#pragma once

// The linear equation over GF(2) that stands for a key in a RibbonFilter.

#include <cstddef>
#include <cstdint>

#include "../hashing/mixing.h"

namespace memberbench::detail::ribbon {

// The unknowns are the rows of a table. An equation spans a window of 64 of them, which starts at
// the start of a group.
inline constexpr std::size_t kGroupRows = 16;
inline constexpr std::size_t kWindowGroups = 4;
// This many groups follow the last one at which a window starts.
inline constexpr std::size_t kTailGroups = kWindowGroups - 1;
// The groups of a bucket share one choice of the keys to bump.
inline constexpr std::size_t kBucketGroups = 16;
inline constexpr std::size_t kBucketRows = kBucketGroups * kGroupRows;

// A row has at most this many bits, which is enough for the lowest valid rate.
inline constexpr unsigned kMostColumns = 30;

// It says that the rows which its coefficients select xor to its fingerprint.
struct Equation {
  std::uint64_t coefficients;  // Bit i selects row i of the window.
  std::uint32_t fingerprint;

  static Equation of(std::uint64_t hash) {
    return {remix(hash), static_cast<std::uint32_t>(hash * kRootTwo >> (64 - kMostColumns))};
  }
};

// No table satisfies the equation of this hash, which selects no rows and has an odd fingerprint.
inline constexpr std::uint64_t kUnsatisfiableHash = kRootTwo;

}  // namespace memberbench::detail::ribbon

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>

#include "../argument_checks.h"
#include "tagged_table.h"

namespace memberbench::detail {

// How many keys there are of each length, and so which lengths should have a TaggedTable.
class LengthCounts {
 public:
  // A CuckooSet is the faster for short keys while it fits in cache, since it takes no branch. It
  // is again once tags would not fit either. These are the numbers of short keys in between.
  static constexpr std::size_t kFewestShortKeys = 200'000;
  static constexpr std::size_t kMostShortKeys = 4'600'000;

  void add(std::size_t length, std::size_t keys = 1) {
    counts_[std::min(length, kOverlong)] += keys;
    overlong_bytes_ += length >= kOverlong ? length * keys : 0;
  }

  std::size_t operator[](std::size_t length) const { return counts_[length]; }
  std::size_t total() const { return sum(0, counts_.size()); }

  // Returns the counts to expect once there are this many keys in all, with a margin of two
  // standard deviations.
  LengthCounts scaled_to(std::size_t keys) const {
    check_capacity(keys);
    LengthCounts scaled = *this;
    if (keys <= total()) return scaled;
    const double growth = static_cast<double>(keys - total()) / static_cast<double>(total());
    for (std::size_t& count : scaled.counts_) {
      const auto seen = static_cast<double>(count);
      count += count == 0 ? 0 : static_cast<std::size_t>((seen + 2 * std::sqrt(seen)) * growth);
    }
    return scaled;
  }

  bool deserves_table(std::size_t length) const {
    if (counts_[length] < kFewestKeys) return false;
    const std::size_t short_keys = sum(TaggedTable::kShortest, kLong);
    return length >= kLong || (kFewestShortKeys <= short_keys && short_keys <= kMostShortKeys);
  }

  void drop(std::size_t length) { counts_[length] = 0; }

  // Returns the bytes of the keys that are too long for a slot of a CuckooSet.
  std::size_t long_bytes() const {
    std::size_t bytes = overlong_bytes_;
    for (std::size_t length = kLong; length < kOverlong; ++length)
      bytes += length * counts_[length];
    return bytes;
  }

 private:
  static constexpr std::size_t kFewestKeys = 128;  // for a table to repay its spare slots
  static constexpr std::size_t kLong = 16;
  static constexpr std::size_t kOverlong = TaggedTable::kLongest + 1;

  std::size_t sum(std::size_t first, std::size_t end) const {
    return std::accumulate(counts_.data() + first, counts_.data() + end, std::size_t{0});
  }

  std::array<std::size_t, kOverlong + 1> counts_{};  // The last is for all longer keys.
  std::size_t overlong_bytes_ = 0;
};

}  // namespace memberbench::detail

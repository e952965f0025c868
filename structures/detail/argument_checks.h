#pragma once

#include <algorithm>
#include <stdexcept>
#include <string_view>

#include "../keys.h"
#include "../options.h"

namespace memberbench::detail {

inline void check_length(std::string_view key) {
  if (key.size() > kMaxKeyLength) throw std::length_error("key is longer than 65,535 bytes");
}

inline void check_capacity(std::size_t keys) {
  if (keys > std::size_t{1} << 48) throw std::length_error("the capacity is over 2^48 keys");
}

inline bool is_valid_fpr(double fpr) { return fpr >= kMinFpr && fpr < 1; }

// Rates above one half are met by the filter for one half; the sizing formulas fail beyond it.
inline double checked_fpr(double fpr) {
  if (is_valid_fpr(fpr)) return std::min(fpr, 0.5);
  throw std::invalid_argument("the false-positive rate must be at least 1e-9 and below 1");
}

// The sizing formulas are limits for many keys, and understate the rate of a tiny filter.
inline std::size_t filter_capacity(std::size_t keys, const Options& options) {
  constexpr std::size_t kLeast = 128;
  check_capacity(options.capacity);
  return std::max({keys, options.capacity, kLeast});
}

}  // namespace memberbench::detail

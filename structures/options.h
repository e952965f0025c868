#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <span>
#include <stdexcept>
#include <string_view>

namespace memberbench {

using Keys = std::span<const std::string_view>;

// Exact structures throw std::length_error rather than store a longer key. Looking one up is fine.
inline constexpr std::size_t kMaxKeyLength = 65535;
// Filters throw std::invalid_argument for a rate outside [kMinFpr, 1).
inline constexpr double kMinFpr = 1e-9;

// Drawn once per process, so that outsiders cannot prepare keys that collide.
inline std::uint64_t secret_seed() {
  static const std::uint64_t seed = [] {
    std::random_device source;
    return std::uniform_int_distribution<std::uint64_t>()(source);
  }();
  return seed;
}

struct Options {
  // Filters: the false-positive rate to meet when the filter holds its capacity.
  double fpr = 0.01;
  // How many keys to make room for, if more than the structure is built from.
  std::size_t capacity = 0;
  // Hashed structures. Fix it for a filter to give the same false positives in every process.
  std::uint64_t seed = secret_seed();
};

namespace detail {

inline void check_length(std::string_view key) {
  if (key.size() > kMaxKeyLength) throw std::length_error("key is longer than 65,535 bytes");
}

inline void check_capacity(std::size_t keys) {
  if (keys > std::size_t{1} << 48) throw std::length_error("the capacity is over 2^48 keys");
}

// Rates above one half are met by the filter for one half; the sizing formulas fail beyond it.
inline double checked_fpr(double fpr) {
  if (fpr >= kMinFpr && fpr < 1) return std::min(fpr, 0.5);
  throw std::invalid_argument("the false-positive rate must be at least 1e-9 and below 1");
}

// The sizing formulas are limits for many keys, and understate the rate of a tiny filter.
inline std::size_t filter_capacity(std::size_t keys, const Options& options) {
  constexpr std::size_t kLeast = 128;
  check_capacity(options.capacity);
  return std::max({keys, options.capacity, kLeast});
}

}  // namespace detail
}  // namespace memberbench

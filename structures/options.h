#pragma once

#include <cstdint>
#include <random>

#include "keys.h"

namespace memberbench {

// Filters throw std::invalid_argument for a rate outside [kMinFpr, 1).
inline constexpr double kMinFpr = 1e-9;

namespace detail {

inline std::uint64_t random_word() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>()(source);
}

}  // namespace detail

// Returns a seed that is drawn once per process, so that outsiders cannot prepare keys that
// collide.
inline std::uint64_t secret_seed() {
  static const std::uint64_t seed = detail::random_word();
  return seed;
}

// How to build a structure. Each one ignores the fields that do not apply to it.
struct Options {
  // Filters: the false-positive rate to meet when the filter holds its capacity.
  double fpr = 0.01;
  // How many keys to make room for, if more than the structure is built from. A filter that is
  // given a capacity keeps its size. One that is given none keeps its rate: when it is full, a
  // BlockedBloom grows, and the others throw std::length_error.
  std::size_t capacity = 0;
  // Hashed structures. Fix it for a filter to give the same false positives in every process.
  std::uint64_t seed = secret_seed();
};

}  // namespace memberbench

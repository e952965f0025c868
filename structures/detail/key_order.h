#pragma once

// Comparing keys in the order of unsigned bytes.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "bytes.h"

namespace memberbench::detail {

inline std::uint8_t byte_at(std::string_view key, std::size_t i) {
  return static_cast<std::uint8_t>(key[i]);
}

inline std::size_t common_prefix(std::string_view a, std::string_view b) {
  const std::size_t limit = std::min(a.size(), b.size());
  std::size_t i = 0;
  while (i + 8 <= limit && load<std::uint64_t>(&a[i]) == load<std::uint64_t>(&b[i])) i += 8;
  while (i < limit && a[i] == b[i]) ++i;
  return i;
}

// Returns a slice, which is the next seven bytes of a key, first byte highest, above a byte that
// says how many are left (8 for more than seven). Among keys that agree up to there, slices order
// as the keys do, and equal ones mean equal keys or seven more equal bytes.
inline std::uint64_t slice_of(std::uint64_t eight_bytes, std::size_t length) {
  const std::size_t left = std::min<std::size_t>(length, 8);
  return (__builtin_bswap64(eight_bytes) &
          ~(~std::uint64_t{0} >> 8 * std::min<std::size_t>(left, 7))) |
         left;
}

inline std::uint64_t sort_slice(std::string_view key, std::size_t depth) {
  std::array<char, 8> bytes{};
  key.copy(bytes.data(), bytes.size(), depth);
  return slice_of(load<std::uint64_t>(bytes.data()), key.size() - depth);
}

}  // namespace memberbench::detail

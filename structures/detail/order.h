#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "memberbench/structures/detail/hash.h"
#include "memberbench/structures/options.h"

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

// A slice: the next seven bytes of a key, first byte highest, above a byte that says how many are
// left (8 for more than seven). Among keys that agree up to there, slices order as the keys do, and
// equal ones mean equal keys or seven more equal bytes.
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

// The distinct keys in the order of unsigned bytes. Sorting cached slices reads each key once per
// seven bytes that matter, where a sort of the views would read it at every comparison.
inline std::vector<std::string_view> sorted_unique(Keys keys) {
  struct Entry {
    std::uint64_t slice;
    const std::string_view* key;
  };
  std::vector<Entry> entries;
  entries.reserve(keys.size());
  for (const std::string_view& key : keys) {
    check_length(key);
    entries.push_back({0, &key});
  }

  struct Range {
    std::span<Entry> entries;
    std::size_t depth;
  };
  for (std::vector<Range> unsorted{{entries, 0}}; !unsorted.empty();) {
    const auto [range, depth] = unsorted.back();
    unsorted.pop_back();
    for (Entry& entry : range) entry.slice = sort_slice(*entry.key, depth);
    std::sort(range.begin(), range.end(),
              [](const Entry& a, const Entry& b) { return a.slice < b.slice; });
    for (std::size_t first = 0, end = 1; first < range.size(); first = end++) {
      const bool continues = (range[first].slice & 0xff) == 8;
      for (; end < range.size() && range[end].slice == range[first].slice; ++end) {
        if (!continues) range[end].key = nullptr;
      }
      if (continues && end - first > 1) {
        unsorted.push_back({range.subspan(first, end - first), depth + 7});
      }
    }
  }

  std::vector<std::string_view> sorted;
  sorted.reserve(entries.size());
  for (const Entry& entry : entries) {
    if (entry.key != nullptr) sorted.push_back(*entry.key);
  }
  return sorted;
}

// In ascending order, which also makes the writes that fill a filter local.
inline std::vector<std::uint64_t> distinct_hashes(Keys keys, const Hasher& hasher) {
  std::vector<std::uint64_t> hashes(keys.size());
  std::transform(keys.begin(), keys.end(), hashes.begin(), hasher);
  std::sort(hashes.begin(), hashes.end());
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  return hashes;
}

// Prefix search over any sorted range, given the first key that is not less than the prefix.
template <class Iterator, class Visit>
void visit_while_prefixed(Iterator first, Iterator last, std::string_view prefix, Visit& visit) {
  for (; first != last; ++first) {
    const std::string_view key = *first;
    if (!key.starts_with(prefix) || !visit(key)) return;
  }
}

}  // namespace memberbench::detail

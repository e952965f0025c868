#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "detail/argument_checks.h"
#include "detail/key_order.h"
#include "keys.h"

namespace memberbench {

// Returns the distinct keys in the order of unsigned bytes. Sorting cached slices reads each key
// once per seven bytes that matter, where a sort of the views would read it at every comparison.
inline std::vector<std::string_view> sorted_unique(Keys keys) {
  struct Entry {
    std::uint64_t slice;
    const std::string_view* key;
  };
  std::vector<Entry> entries;
  entries.reserve(keys.size());
  for (const std::string_view& key : keys) {
    detail::check_length(key);
    entries.push_back({0, &key});
  }

  struct Range {
    std::span<Entry> entries;
    std::size_t depth;
  };
  for (std::vector<Range> unsorted{{entries, 0}}; !unsorted.empty();) {
    const auto [range, depth] = unsorted.back();
    unsorted.pop_back();
    for (Entry& entry : range) entry.slice = detail::sort_slice(*entry.key, depth);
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

// Searches any sorted range by prefix. `first` is its first key that is not less than the prefix.
template <class Iterator, class Visit>
void visit_while_prefixed(Iterator first, Iterator last, std::string_view prefix, Visit& visit) {
  for (; first != last; ++first) {
    const std::string_view key = *first;
    if (!key.starts_with(prefix) || !visit(key)) return;
  }
}

}  // namespace memberbench

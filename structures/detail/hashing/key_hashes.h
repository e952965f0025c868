#pragma once

// The hashes that a filter is built from. They take less memory than the keys.

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "../../hash.h"
#include "../../key_source.h"
#include "../../options.h"

namespace memberbench::detail {

// Sorts in place, by the bytes of each item's hash from the highest down, as in the American flag
// sort (McIlroy, Bostic and McIlroy, 1993). Items with equal hashes end up in their own order.
template <class Item, class HashOf>
void sort_by_hash(std::span<Item> all, HashOf hash_of) {
  struct Range {
    std::span<Item> items;
    int shift;
  };
  for (std::vector<Range> unsorted{{all, 56}}; !unsorted.empty();) {
    const Range range = unsorted.back();
    unsorted.pop_back();
    const std::span<Item> items = range.items;
    if (items.size() <= 48 || range.shift < 0) {
      std::sort(items.begin(), items.end());
      continue;
    }
    const auto digit = [&](const Item& item) { return hash_of(item) >> range.shift & 0xff; };
    std::array<std::size_t, 256> ends{};
    std::array<std::size_t, 256> next;
    for (const Item& item : items) ++ends[digit(item)];
    for (std::size_t d = 0, start = 0; d < ends.size(); start = ends[d++]) {
      if (ends[d] > 1) unsorted.push_back({items.subspan(start, ends[d]), range.shift - 8});
      next[d] = start;
      ends[d] += start;
    }
    // Each swap puts one item in its place. Unlike following a cycle, it does not wait for the
    // last.
    while (next != ends) {
      for (std::size_t d = 0; d < ends.size(); ++d) {
        for (std::size_t i = next[d]; i < ends[d]; ++i)
          std::swap(items[i], items[next[digit(items[i])]++]);
      }
    }
  }
}

template <class Hash>
auto hashes_of(KeySource& keys, Hash hash) {
  std::vector<decltype(hash(std::string_view()))> hashes;
  if (!keys.is_streamed()) hashes.reserve(keys.all().size());
  keys.consume([&](std::string_view key) { hashes.push_back(hash(key)); });
  return hashes;
}

// Returns the hashes in ascending order, which also makes the writes that fill a filter local.
template <class Item, class HashOf = std::identity>
std::vector<Item> distinct(std::vector<Item> hashes, HashOf hash_of = {}) {
  sort_by_hash(std::span(hashes), hash_of);
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  return hashes;
}

using TwoHashes = std::pair<std::uint64_t, std::uint64_t>;

// Returns the hash of each distinct key, with a second one that tells a repeat from another key
// with the same hash. A filter that can erase must count each of those, or erasing one would lose
// the other.
template <class Hash>
std::vector<TwoHashes> distinct_keys(KeySource& keys, Hash hash) {
  const auto hash_twice = [hash, secret = random_word()](std::string_view key) {
    return TwoHashes(hash(key), xxh3(key, secret));
  };
  return distinct(hashes_of(keys, hash_twice), [](const TwoHashes& both) { return both.first; });
}

// Calls build(count, hash_at), where hash_at(i) is the hash of key i. Streamed keys have to be
// hashed in advance, to be counted, and then their repeats cost little to drop.
template <bool kCanErase, class Hash, class Build>
void with_hashes(KeySource& keys, Hash hash, Build build) {
  if (!keys.is_streamed()) {
    build(keys.all().size(), [=, all = keys.all()](std::size_t i) { return hash(all[i]); });
  } else if constexpr (kCanErase) {
    const std::vector<TwoHashes> hashes = distinct_keys(keys, hash);
    build(hashes.size(), [&](std::size_t i) { return hashes[i].first; });
  } else {
    const std::vector<std::uint64_t> hashes = distinct(hashes_of(keys, hash));
    build(hashes.size(), [&](std::size_t i) { return hashes[i]; });
  }
}

}  // namespace memberbench::detail

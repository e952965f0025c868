#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "datasets/random.h"
#include "structures/options.h"

namespace memberbench::test {

using Strings = std::vector<std::string>;
using Model = std::set<std::string, std::less<>>;

template <class Range>
std::vector<std::string_view> views(const Range& keys) {
  return {keys.begin(), keys.end()};
}

inline Strings numbered(const std::string& stem, std::size_t count) {
  Strings keys;
  for (std::size_t i = 0; i < count; ++i) keys.push_back(stem + std::to_string(i));
  return keys;
}

// Returns distinct keys of 4 to about 45 bytes, most of them short.
inline Strings varied_keys(const std::string& stem, std::size_t count) {
  Strings keys = numbered(stem, count);
  for (std::size_t i = 0; i < count; i += 3) keys[i].append(i % 37, '.');
  return keys;
}

template <class Set>
double count_found(const Set& set, const Strings& keys) {
  return static_cast<double>(
      std::ranges::count_if(keys, [&](const std::string& key) { return set.contains(key); }));
}

template <class Set>
Strings sorted_keys_of(const Set& set) {
  Strings keys;
  set.for_each([&](std::string_view key) { keys.emplace_back(key); });
  std::ranges::sort(keys);
  return keys;
}

// Few letters and a few shared stems, so that keys are often equal, nested or nearly the same.
inline std::string tangled_key(Random& random, std::string_view alphabet) {
  static const std::array<std::size_t, 8> kStems{0, 0, 0, 0, 3, 13, 30, 125};
  const std::size_t stem = random.pick(kStems);
  std::string key(stem, alphabet[0]);
  if (stem > 0 && random.below(500) == 0) key[random.below(stem)] = alphabet[1];
  for (auto length = 1 + random.below(9); length > 0; --length) key += random.pick(alphabet);
  return key;
}

inline constexpr std::string_view kAwkwardBytes(
    "\0\xff\x80"
    "a",
    4);

template <class Set>
Strings first_with_prefix(const Set& set, std::string_view prefix, std::size_t most = SIZE_MAX) {
  Strings found;
  if constexpr (std::is_same_v<Set, Model>) {
    for (auto key = set.lower_bound(prefix);
         key != set.end() && key->starts_with(prefix) && found.size() < most; ++key) {
      found.push_back(*key);
    }
  } else {
    set.for_each_with_prefix(prefix, [&](std::string_view key) {
      found.emplace_back(key);
      return found.size() < most;
    });
  }
  return found;
}

}  // namespace memberbench::test

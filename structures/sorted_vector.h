#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "detail/argument_checks.h"
#include "keys.h"
#include "options.h"
#include "sorting.h"

namespace memberbench {

// Binary search over a sorted std::vector<std::string>: what most programs start with.
//
// Costs: 32 bytes a key, plus a heap block for each key over 15 bytes. A lookup makes log2(n)
// dependent comparisons. Insert and erase move half of the keys.
// An insert that throws leaves the same keys as before.
class SortedVector {
 public:
  static constexpr bool exact = true;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;

  // Builds the set from keys in any order, which may repeat.
  explicit SortedVector(Keys keys = {}, const Options& /*options*/ = {}) {
    const auto sorted = sorted_unique(keys);
    keys_.assign(sorted.begin(), sorted.end());
  }

  // Returns whether the key is in the set.
  bool contains(std::string_view key) const { return holds(lower_bound(key), key); }

  // Adds the key, and returns whether it was new.
  bool insert(std::string_view key) {
    detail::check_length(key);
    const auto place = lower_bound(key);
    if (holds(place, key)) return false;
    keys_.emplace(place, key);
    return true;
  }

  // Removes the key, and returns whether it was there.
  bool erase(std::string_view key) {
    const auto place = lower_bound(key);
    if (!holds(place, key)) return false;
    keys_.erase(place);
    return true;
  }

  // Calls `visit` with each key that starts with the prefix, in order, until it returns false.
  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    visit_while_prefixed(lower_bound(prefix), keys_.end(), prefix, visit);
  }

  // Returns the number of keys.
  std::size_t size() const { return keys_.size(); }

 private:
  using Iterator = std::vector<std::string>::const_iterator;

  Iterator lower_bound(std::string_view key) const {
    return std::lower_bound(keys_.begin(), keys_.end(), key);
  }

  bool holds(Iterator place, std::string_view key) const {
    return place != keys_.end() && *place == key;
  }

  std::vector<std::string> keys_;
};

}  // namespace memberbench

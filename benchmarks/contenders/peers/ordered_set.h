#pragma once

#include "benchmarks/catalog/listing.h"
#include "structures/sorting.h"

namespace memberbench::contenders {

// A set of std::string with the interface of std::set, and a comparison that takes string_view.
template <class Set>
class OrderedSet {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;

  // Sorted first: the build is faster, B-tree nodes are full, and neighbours are near in memory.
  OrderedSet(Keys keys, const Options& /*options*/) {
    for (const std::string_view key : sorted_unique(keys)) set_.emplace_hint(set_.end(), key);
  }

  bool contains(std::string_view key) const { return set_.contains(key); }
  bool insert(std::string_view key) { return set_.emplace(key).second; }

  bool erase(std::string_view key) {
    const auto place = set_.find(key);
    return place != set_.end() && (set_.erase(place), true);
  }

  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    visit_while_prefixed(set_.lower_bound(prefix), set_.end(), prefix, visit);
  }

 private:
  Set set_;
};

}  // namespace memberbench::contenders

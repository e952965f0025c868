#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "detail/argument_checks.h"
#include "detail/members/container.h"
#include "detail/storage/buffer.h"
#include "key_source.h"
#include "options.h"
#include "sorting.h"

namespace memberbench {

namespace detail {

struct SortedVectorState {
  std::vector<std::string> keys_;
};

}  // namespace detail

// Binary search over a sorted std::vector<std::string>: what most programs start with.
//
// Costs: 32 bytes a key, plus a heap block for each key over 15 bytes. A lookup makes log2(n)
// dependent comparisons. Insert and erase move half of the keys.
// An insert that throws leaves the same keys as before.
class SortedVector : public detail::Container<detail::SortedVectorState> {
 public:
  static constexpr bool exact = true;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;

  // Builds the set from keys in any order, which may repeat.
  explicit SortedVector(KeySource keys = {}, const Options& /*options*/ = {}) {
    const auto sorted = sorted_unique(keys.all());
    keys_.assign(sorted.begin(), sorted.end());
  }

  // Returns whether the key is in the set.
  bool contains(KeyView key) const { return holds(lower_bound(key), key); }

  // Adds the key, and returns whether it was new.
  bool insert(KeyView key) {
    detail::check_length(key);
    const auto place = lower_bound(key);
    if (holds(place, key)) return false;
    keys_.emplace(place, key);
    return true;
  }

  // Removes the key, and returns whether it was there.
  bool erase(KeyView key) {
    const auto place = lower_bound(key);
    if (!holds(place, key)) return false;
    keys_.erase(place);
    return true;
  }

  // Calls `visit` with each key that starts with the prefix, in order, until it returns false.
  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    auto goes_on = detail::until_false(visit);
    visit_while_prefixed(lower_bound(prefix), keys_.end(), prefix, goes_on);
  }

  // Does the same for every key.
  template <class Visit>
  void for_each(Visit visit) const {
    for_each_with_prefix({}, std::move(visit));
  }

  // Adds the keys of another set.
  void merge(const SortedVector& other) {
    std::vector<std::string> both;
    std::ranges::set_union(keys_, other.keys_, std::back_inserter(both));
    keys_ = std::move(both);
  }

  // These do what std::vector's do.
  void reserve(std::size_t capacity) { keys_.reserve(capacity); }
  void clear() { keys_.clear(); }
  bool empty() const { return keys_.empty(); }
  std::size_t size() const { return keys_.size(); }

  // Frees the spare room, also that which erased keys have left in the strings.
  void shrink_to_fit() { keys_ = std::vector(keys_); }

  // Returns the bytes that it takes. It looks at every key.
  std::size_t memory_bytes() const {
    std::size_t bytes = sizeof *this + detail::heap_bytes(keys_.capacity() * sizeof(std::string));
    for (const std::string& key : keys_) bytes += detail::heap_bytes(key);
    return bytes;
  }

 private:
  using Iterator = std::vector<std::string>::const_iterator;

  Iterator lower_bound(std::string_view key) const {
    return std::lower_bound(keys_.begin(), keys_.end(), key);
  }

  bool holds(Iterator place, std::string_view key) const {
    return place != keys_.end() && *place == key;
  }
};

}  // namespace memberbench

#pragma once

#include <array>
#include <utility>

#include "concepts.h"
#include "keys.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

// An exact set behind a filter, which answers for most absent keys. It pays when the exact tier
// is slow and most queries miss. It can do what the exact tier can, as far as the filter follows.
//
// Invariant: the filter holds every key of the exact tier, or has refused one and is bypassed.
// A filter that cannot erase keeps erased keys, so more queries reach the second tier over time.
// Options::capacity sizes the filter only.
template <Structure Filter, Structure Exact>
  requires(!Filter::exact && Exact::exact)
class TwoTier {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = ConcurrentReads<Filter> && ConcurrentReads<Exact>;

  // Builds both tiers from the keys.
  explicit TwoTier(Keys keys = {}, const Options& options = {})
      : filter_(keys, options), exact_(keys, Options{.seed = options.seed}) {}

  // Joins two tiers that were built apart. They must hold the same keys.
  TwoTier(Filter filter, Exact second_tier)
      : filter_(std::move(filter)), exact_(std::move(second_tier)) {}

  // Returns whether the key is in the set.
  bool contains(std::string_view key) const {
    return (bypassed_ || filter_.contains(key)) && exact_.contains(key);
  }

  // Sets found[i] to contains(keys[i]), faster than a loop would.
  void contains_batch(Keys keys, std::span<bool> found) const {
    if (bypassed_) return look_up(exact_, keys, found);
    constexpr std::size_t kBlock = 512;
    lookup_blocks<kBlock>(keys, found, [this](Keys block, bool* answers) {
      look_up(filter_, block, {answers, block.size()});
      std::array<std::string_view, kBlock> passed;
      std::size_t count = 0;
      for (std::size_t i = 0; i < block.size(); ++i) {
        passed[count] = block[i];
        count += answers[i];
      }
      std::array<bool, kBlock + 1> confirmed{};
      look_up(exact_, Keys(passed).first(count), confirmed);
      for (std::size_t i = 0, next = 0; i < block.size(); ++i) {
        answers[i] &= confirmed[std::exchange(next, next + answers[i])];
      }
    });
  }

  // Adds the key, and returns whether it was new.
  bool insert(std::string_view key)
    requires Insertable<Filter> && Insertable<Exact>
  {
    if (!exact_.insert(key)) return false;
    // It is marked as bypassed first, so that the answers stay right if the filter throws.
    if (!std::exchange(bypassed_, true)) bypassed_ = !filter_.insert(key);
    return true;
  }

  // Removes the key, and returns whether it was there.
  bool erase(std::string_view key)
    requires Insertable<Filter> && Erasable<Exact>
  {
    if (!exact_.erase(key)) return false;
    if constexpr (Erasable<Filter>) filter_.erase(key);
    return true;
  }

  // Calls `visit` with each key that starts with the prefix, in order, until it returns false.
  template <class Visit>
    requires PrefixSearch<Exact>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    exact_.for_each_with_prefix(prefix, visit);
  }

  // These return the two tiers.
  const Filter& filter() const { return filter_; }
  const Exact& second_tier() const { return exact_; }

 private:
  template <class Tier>
  static void look_up(const Tier& tier, Keys keys, std::span<bool> found) {
    if constexpr (BatchLookup<Tier>) {
      tier.contains_batch(keys, found);
    } else {
      check_room(keys, found);
      for (std::size_t i = 0; i < keys.size(); ++i) found[i] = tier.contains(keys[i]);
    }
  }

  Filter filter_;
  Exact exact_;
  bool bypassed_ = false;
};

}  // namespace memberbench

#pragma once

#include <algorithm>
#include <array>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "concepts.h"
#include "detail/members/batch_calls.h"
#include "detail/members/container.h"
#include "detail/members/file_calls.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

namespace detail {

template <class S>
concept HasRecord = requires(FileReader& file) {
  { S::read_record(file) } -> std::same_as<S>;
};

template <class S>
concept Listable = requires(const S& s) { s.for_each([](std::string_view) { return true; }); };

// The filter says how full it is, and can be built from the keys that the exact tier lists.
template <class Filter, class Exact>
concept Renewable = Listable<Exact> && requires(const Filter& filter, const Exact& set) {
  Filter(keys_of(set), filter.options());
  filter.size() + filter.memory_bytes() + set.size();
};

struct NoFileCalls {};

}  // namespace detail

// An exact set behind a filter, which answers for most absent keys. It pays when the exact tier
// is slow and most queries miss. It can do what the exact tier can, as far as the filter follows.
//
// Invariant: the filter holds every key of the exact tier, or is bypassed.
//
// The filter is renewed, which means built anew from the exact tier's keys, in two cases:
// - An insert finds it full or bypassed. The new one has room for twice the keys, or for as many as
//   the old one if that is more.
// - It cannot erase, and erased keys take up over a quarter of its capacity.
// That call takes as long as a build, but the mean cost of a change stays constant. An exact tier
// without for_each() cannot renew its filter, which is then bypassed once it refuses a key.
// Options::capacity sizes the first filter only.
template <Structure Filter, Structure Exact>
  requires(!Filter::exact && Exact::exact)
class TwoTier
    : public detail::BatchCalls<TwoTier<Filter, Exact>>,
      public std::conditional_t<detail::HasRecord<Filter> && detail::HasRecord<Exact>,
                                detail::FileCalls<TwoTier<Filter, Exact>>, detail::NoFileCalls> {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = ConcurrentReads<Filter> && ConcurrentReads<Exact>;
  static std::string kind() { return Filter::kind() + "+" + Exact::kind(); }

  // Builds both tiers from the keys.
  explicit TwoTier(KeySource keys = {}, const Options& options = {})
      : filter_(keys.all(), options), exact_(keys.all(), Options{.seed = options.seed}) {}

  // Joins two tiers that were built apart. They must hold the same keys.
  TwoTier(Filter filter, Exact second_tier)
      : filter_(std::move(filter)), exact_(std::move(second_tier)) {}

  TwoTier(const TwoTier&) = default;
  TwoTier(TwoTier&&) = default;  // NOLINT(performance-noexcept-move-constructor): as its tiers are

  TwoTier& operator=(const TwoTier& other) { return *this = TwoTier(other); }

  // The filter is bypassed meanwhile, so that the answers stay right if moving a tier throws.
  TwoTier& operator=(TwoTier&& other) noexcept(
      // NOLINTNEXTLINE(performance-noexcept-move-constructor): as its tiers are
      std::is_nothrow_move_assignable_v<Filter>&& std::is_nothrow_move_assignable_v<Exact>) {
    if (&other == this) return *this;
    bypassed_ = true;
    filter_ = std::move(other.filter_);
    exact_ = std::move(other.exact_);
    bypassed_ = other.bypassed_;
    return *this;
  }

  // Returns whether the key is in the set.
  bool contains(KeyView key) const {
    return (bypassed_ || filter_.contains(key)) && exact_.contains(key);
  }

  // Adds the key, and returns whether it was new.
  bool insert(KeyView key)
    requires Insertable<Filter> && Insertable<Exact>
  {
    if (!exact_.insert(key)) return false;
    // It is marked as bypassed first, so that the answers stay right if the filter throws.
    if (!std::exchange(bypassed_, true)) bypassed_ = !add_to_filter(key);
    if constexpr (kIsRenewable) {
      if (bypassed_) renew_filter(std::max(2 * size(), filter_capacity()));
    }
    return true;
  }

  // Removes the key, and returns whether it was there.
  bool erase(KeyView key)
    requires Insertable<Filter> && Erasable<Exact>
  {
    if (!exact_.erase(key)) return false;
    if constexpr (Erasable<Filter>) {
      filter_.erase(key);
    } else if constexpr (kIsRenewable) {
      if (filter_.size() > size() + filter_capacity() / 4) try_to_renew_filter();
    }
    return true;
  }

  // Calls `visit` with each key that starts with the prefix, in order, until it returns false.
  template <class Visit>
    requires PrefixSearch<Exact>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    exact_.for_each_with_prefix(prefix, visit);
  }

  // Does the same for every key, in the exact tier's order.
  template <class Visit>
    requires detail::Listable<Exact>
  void for_each(Visit visit) const {
    exact_.for_each(std::move(visit));
  }

  // Makes room for this many keys. If the filter has too little, it is built anew.
  void reserve(std::size_t capacity) {
    if constexpr (requires { exact_.reserve(capacity); }) exact_.reserve(capacity);
    if (capacity > filter_.options().capacity) renew_filter(capacity);
  }

  // Adds the keys of another set, and builds the filter anew.
  void merge(const TwoTier& other) {
    bypassed_ = true;
    exact_.merge(other.exact_);
    renew_filter(filter_capacity());
  }

  // Shrinks the exact tier, and builds a filter for just the keys that are there.
  void shrink_to_fit() {
    if constexpr (requires { exact_.shrink_to_fit(); }) exact_.shrink_to_fit();
    renew_filter(0);
  }

  // Removes every key.
  void clear() {
    exact_.clear();
    filter_.clear();
    bypassed_ = false;
  }

  std::size_t size() const { return exact_.size(); }
  bool empty() const { return exact_.empty(); }
  std::size_t memory_bytes() const { return filter_.memory_bytes() + exact_.memory_bytes(); }

  // These return the two tiers.
  const Filter& filter() const { return filter_; }
  const Exact& second_tier() const { return exact_; }

 private:
  friend detail::BatchCalls<TwoTier>;
  friend detail::FileCalls<TwoTier>;

  static constexpr bool kIsRenewable = detail::Renewable<Filter, Exact>;

  explicit TwoTier(detail::FileReader& file)
      : bypassed_(read_start(file)),
        filter_(Filter::read_record(file)),
        exact_(Exact::read_record(file)) {}

  // Returns whether the filter is bypassed.
  static bool read_start(detail::FileReader& file) {
    file.begin(kind(), detail::kNoHash);
    return file.number(0, 1) == 1;
  }

  void write(detail::FileWriter& file) const {
    file.begin(kind(), detail::kNoHash, 0);
    file.number(bypassed_ ? 1 : 0);
    filter_.write_record(file);
    exact_.write_record(file);
  }

  // No filter has room for more keys than it has bits, whatever a forged file says.
  std::size_t filter_capacity() const {
    return std::min(filter_.options().capacity, 8 * filter_.memory_bytes());
  }

  // Returns whether the filter had room for the key.
  bool add_to_filter(std::string_view key) {
    if constexpr (kIsRenewable) {
      if (filter_.size() >= filter_.options().capacity) return false;
    }
    try {
      return filter_.insert(key);
    } catch (const std::length_error&) {
      return false;
    }
  }

  void try_to_renew_filter() {
    try {
      renew_filter(filter_capacity());
    } catch (const std::bad_alloc&) {
      // The old filter still holds every key, and an erase should work when memory is short.
    }
  }

  [[gnu::noinline]] void renew_filter(std::size_t capacity) {
    Options options = filter_.options();
    options.capacity = capacity;
    filter_ = Filter(detail::keys_of(exact_), options);
    bypassed_ = false;
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    constexpr std::size_t kBlock = 512;
    lookup_blocks<kBlock>(keys, found, [this](Batch block, bool* answers) {
      std::array<std::string_view, kBlock> pending;
      for (std::size_t i = 0; i < block.size(); ++i) pending[i] = block[i];
      const Keys all = Keys(pending).first(block.size());
      if (bypassed_) return look_up(exact_, all, {answers, all.size()});
      look_up(filter_, all, {answers, all.size()});
      std::size_t count = 0;
      for (std::size_t i = 0; i < all.size(); ++i) {
        pending[count] = all[i];
        count += answers[i];
      }
      std::array<bool, kBlock + 1> confirmed{};
      look_up(exact_, all.first(count), confirmed);
      for (std::size_t i = 0, next = 0; i < all.size(); ++i) {
        answers[i] &= confirmed[std::exchange(next, next + answers[i])];
      }
    });
  }

  template <class Tier>
  static void look_up(const Tier& tier, Keys keys, std::span<bool> found) {
    if constexpr (BatchLookup<Tier>) {
      tier.contains_batch(keys, found);
    } else {
      for (std::size_t i = 0; i < keys.size(); ++i) found[i] = tier.contains(keys[i]);
    }
  }

  bool bypassed_ = false;
  Filter filter_;
  Exact exact_;
};

}  // namespace memberbench

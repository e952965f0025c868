#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "detail/argument_checks.h"
#include "detail/bytes.h"
#include "detail/hashing/cuckoo.h"
#include "detail/hashing/key_hashes.h"
#include "detail/hashing/mixing.h"
#include "detail/members/batch_calls.h"
#include "detail/members/file_calls.h"
#include "detail/members/filter_state.h"
#include "hash.h"
#include "key_source.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

namespace detail {

// By default it has one empty bucket.
struct CuckooFilterState : FilterState<std::uint8_t, 12> {
  Hasher hasher_{options_.seed};
  unsigned width_ = 8;
  std::uint64_t largest_ = 0xff;            // This is the largest fingerprint.
  std::uint64_t lowest_bits_ = 0x01010101;  // It has one for each of a bucket's four fields.
  std::uint64_t buckets_ = 1;
  // It was built from more keys with one fingerprint than their buckets hold. Erasing one could
  // lose another, so it never erases any.
  bool has_lost_count_ = false;
};

}  // namespace detail

// A filter that can erase: the cuckoo filter of Fan, Andersen, Kaminsky and Mitzenmacher (2014).
//
// Layout: buckets of four fingerprints of w = ceil(log2(7.44 / fpr)) bits, packed; 0 is a free
// slot. A key's two buckets add up to a hash of its fingerprint, so any number of buckets will do.
// Costs: w / 0.93 bits a key, 10.8 at 1%. Two cache lines a lookup, read at once.
// A little past its capacity, or at the ninth copy of one key, insert() returns false and changes
// nothing. If it was given no capacity, it throws when it is full. The keys that it is built from
// count once each, however often they are repeated.
class CuckooFilter : public detail::FilterContainer<detail::CuckooFilterState>,
                     public detail::BatchCalls<CuckooFilter>,
                     public detail::FileCalls<CuckooFilter> {
 public:
  static constexpr bool exact = false;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;
  static std::string kind() { return "cuckoo_filter"; }

  // Builds the filter for Options::fpr, with room for the keys or for Options::capacity if that is
  // more.
  explicit CuckooFilter(KeySource keys = {}, const Options& options = {}) {
    set_options(0, options);
    hasher_ = Hasher(options.seed);
    set_width(width_for(options_.fpr));
    const std::vector<detail::TwoHashes> hashes = detail::distinct_keys(keys, hasher_);
    set_options(hashes.size(), options);
    // The square root allows for the larger fluctuations of a small table.
    const auto capacity = static_cast<double>(options_.capacity);
    buckets_ = static_cast<std::uint64_t>((capacity / kLoad + 3 * std::sqrt(capacity)) / kSlots);
    while (!try_build(hashes)) buckets_ += buckets_ / 16;
  }

  // Returns true for every key that was added, and for a few others.
  bool contains(KeyView key) const { return test(locate(hasher_(key))); }

  // Adds the key, and returns whether there was room for it. If it was given no capacity and is
  // full, it throws std::length_error and changes nothing.
  bool insert(KeyView key) {
    make_writable(*this);
    const Probe probe = locate(hasher_(key));
    if (add(probe)) return true;
    if (is_outgrown() && !fills_its_buckets(probe)) throw_full();
    return false;
  }

  // Removes a key that was added, and returns whether it seemed to be there.
  bool erase(KeyView key) {
    const Probe probe = locate(hasher_(key));
    const auto place = find(probe, probe.fingerprint);
    if (!place || empty()) return false;
    make_writable(*this);
    if (!has_lost_count_) put(*place, 0);
    --size_;
    return true;
  }

  // Removes every key, and keeps the capacity.
  void clear() {
    FilterContainer::clear();
    has_lost_count_ = false;
  }

  // Gives an empty filter a fixed capacity of at least this many keys. It throws std::length_error
  // if the filter holds keys, and was sized for fewer.
  void reserve(std::size_t capacity) { grow_empty(*this, capacity); }

  // Adds the keys of a filter with the same options(), or throws std::invalid_argument. If they do
  // not all fit, it throws std::length_error and changes nothing.
  void merge(const CuckooFilter& other) {
    if (&other == this) return;
    CuckooFilter both = *this;
    both.make_writable(both);
    both.check_alike(other, both.width_ == other.width_ && both.buckets_ == other.buckets_);
    for (std::uint64_t bucket = 0; bucket < other.buckets_; ++bucket) {
      for (std::size_t slot = 0; slot < kSlots; ++slot) {
        const std::uint64_t fingerprint = other.get({bucket, slot});
        if (fingerprint != 0 &&
            !both.add({{bucket, other.partner(bucket, fingerprint)}, fingerprint}))
          throw std::length_error("the filter has no room for the keys of the other");
      }
    }
    both.size_ = size_ + other.size_;
    both.has_lost_count_ |= other.has_lost_count_;
    *this = std::move(both);
  }

  // Returns the false-positive rate that theory gives for what it holds now.
  double expected_fpr() const {
    const double compared = 2 * static_cast<double>(size_) / static_cast<double>(buckets_);
    return -std::expm1(-compared / static_cast<double>(largest_));
  }

  using FilterContainer::has_fixed_capacity;

 private:
  friend BatchCalls;
  friend FileCalls;
  using Place = detail::CuckooPlace<std::uint64_t>;

  static constexpr std::size_t kSlots = detail::kCuckooSlots;
  static constexpr double kLoad = 0.93;
  static constexpr unsigned kWidestInAWord = 16;

  struct Probe {
    std::array<std::uint64_t, 2> buckets;
    std::uint64_t fingerprint;
  };

  explicit CuckooFilter(detail::FileReader& file) {
    read_cells(file, kind(), detail::kOwnHash);
    hasher_ = Hasher(options_.seed);
    set_width(static_cast<unsigned>(file.number(8, 33)));
    buckets_ = file.number(1, cells_.size());
    has_lost_count_ = file.number(0, 1) == 1;
    file.require(cells_.size() == byte_count());
    read_is_fixed(file);
  }

  void write(detail::FileWriter& file) const {
    write_cells(file, kind(), detail::kOwnHash);
    file.number(width_);
    file.number(buckets_);
    file.number(has_lost_count_ ? 1 : 0);
    write_is_fixed(file);
  }

  template <class Simd, class Batch>
  MEMBERBENCH_INLINE void search(Batch keys, std::span<bool> found) const {
    lookup_pipeline<32>(
        keys, found, [this](std::string_view key) { return locate(hasher_(key)); },
        [this](const Probe& probe) {
          for (const std::uint64_t bucket : probe.buckets)
            prefetch(&cells_[bit_of({bucket, 0}) / 8]);
        },
        [this](std::string_view, const Probe& probe) { return test(probe); });
  }

  bool try_build(std::span<const detail::TwoHashes> hashes) {
    cells_ = detail::Buffer<std::uint8_t>(byte_count());
    size_ = 0;
    has_lost_count_ = false;
    for (const detail::TwoHashes& each : hashes) {
      const Probe probe = locate(each.first);
      if (add(probe)) continue;
      if (!fills_its_buckets(probe)) return false;
      has_lost_count_ = true;
      ++size_;
    }
    return true;
  }

  std::size_t byte_count() const { return buckets_ * kSlots * width_ / 8 + sizeof(std::uint64_t); }

  void set_width(unsigned width) {
    width_ = width;
    largest_ = (std::uint64_t{1} << width) - 1;
    lowest_bits_ = 0;
    for (std::size_t i = 0; i < kSlots && width <= kWidestInAWord; ++i)
      lowest_bits_ |= std::uint64_t{1} << i * width;
  }

  // With under 8 bits a bucket has too few partners for a large table to fill.
  static unsigned width_for(double fpr) {
    return std::max(8U, static_cast<unsigned>(std::ceil(std::log2(2 * kSlots * kLoad / fpr + 1))));
  }

  std::uint64_t partner(std::uint64_t bucket, std::uint64_t fingerprint) const {
    const std::uint64_t difference =
        reduce(detail::remix(fingerprint * detail::kRootTwo), buckets_) - bucket;
    return std::min(difference, difference + buckets_);
  }

  Probe locate(std::uint64_t hash) const {
    const std::uint64_t fingerprint = reduce(hash * detail::kRootTwo, largest_) + 1;
    const std::uint64_t bucket = reduce(hash, buckets_);
    return {{bucket, partner(bucket, fingerprint)}, fingerprint};
  }

  std::uint64_t bit_of(Place place) const { return (place.bucket * kSlots + place.slot) * width_; }

  std::uint64_t bits_from(Place place) const {
    return detail::load<std::uint64_t>(&cells_[bit_of(place) / 8]) >> bit_of(place) % 8;
  }

  std::uint64_t get(Place place) const { return bits_from(place) & largest_; }

  void put(Place place, std::uint64_t fingerprint) {
    std::uint8_t* at = &cells_.writable()[bit_of(place) / 8];
    detail::store(at, detail::load<std::uint64_t>(at) ^ (get(place) ^ fingerprint)
                                                            << bit_of(place) % 8);
  }

  unsigned match(std::uint64_t bucket, std::uint64_t fingerprint) const {
    unsigned matches = 0;
    for (std::size_t i = 0; i < kSlots; ++i)
      matches |= unsigned{get({bucket, i}) == fingerprint} << i;
    return matches;
  }

  // Returns whether every slot of both buckets has this fingerprint already.
  bool fills_its_buckets(const Probe& probe) const {
    return (match(probe.buckets[0], probe.fingerprint) &
            match(probe.buckets[1], probe.fingerprint)) == (1U << kSlots) - 1;
  }

  std::optional<Place> find(const Probe& probe, std::uint64_t value) const {
    const unsigned matches = match(probe.buckets[0], value) | match(probe.buckets[1], value)
                                                                  << kSlots;
    if (matches == 0) return std::nullopt;
    const std::size_t i = detail::lowest_set_bit(matches);
    return Place{probe.buckets[i / kSlots], i % kSlots};
  }

  bool test(const Probe& probe) const {
    if (width_ > kWidestInAWord) return find(probe, probe.fingerprint).has_value();
    // All four at once: subtracting 1 from each field borrows only from one that is zero.
    const auto borrows = [&](std::uint64_t bucket) {
      const std::uint64_t differences = bits_from({bucket, 0}) ^ probe.fingerprint * lowest_bits_;
      return (differences - lowest_bits_) & ~differences;
    };
    return ((borrows(probe.buckets[0]) | borrows(probe.buckets[1])) & lowest_bits_
                                                                          << (width_ - 1)) != 0;
  }

  bool add(const Probe& probe) {
    auto place = find(probe, 0);
    if (!place) {
      place = detail::free_a_slot(
          probe.buckets[0], probe.buckets[1],
          [this](Place at) { return partner(at.bucket, get(at)); },
          [this](std::uint64_t bucket) { return match(bucket, 0); },
          [this](Place from, Place to) { put(to, get(from)); });
    }
    if (!place) return false;
    put(*place, probe.fingerprint);
    ++size_;
    return true;
  }
};

}  // namespace memberbench

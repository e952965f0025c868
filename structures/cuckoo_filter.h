#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "detail/argument_checks.h"
#include "detail/bytes.h"
#include "detail/hashing/cuckoo.h"
#include "detail/hashing/distinct_hashes.h"
#include "detail/hashing/mixing.h"
#include "hash.h"
#include "keys.h"
#include "options.h"
#include "pipeline.h"

namespace memberbench {

// A filter that can erase: the cuckoo filter of Fan, Andersen, Kaminsky and Mitzenmacher (2014).
//
// Layout: buckets of four fingerprints of w = ceil(log2(7.44 / fpr)) bits, packed; 0 is a free
// slot. A key's two buckets add up to a hash of its fingerprint, so any number of buckets will do.
// Costs: w / 0.93 bits a key, 10.8 at 1%. Two cache lines a lookup, read at once.
// A little past its capacity, or at the ninth copy of one key, insert() returns false and changes
// nothing. The keys that it is built from count once each, however often they are repeated.
class CuckooFilter {
 public:
  static constexpr bool exact = false;
  // Any number of threads may read at once, while none writes.
  static constexpr bool concurrent_reads = true;

  // Builds the filter for Options::fpr, with room for the keys or for Options::capacity if that is
  // more.
  explicit CuckooFilter(Keys keys = {}, const Options& options = {})
      : hasher_(options.seed),
        width_(width_for(detail::checked_fpr(options.fpr))),
        largest_((std::uint64_t{1} << width_) - 1) {
    for (std::size_t i = 0; i < kSlots && width_ <= kWidestInAWord; ++i)
      lowest_bits_ |= std::uint64_t{1} << i * width_;
    const std::vector<std::uint64_t> hashes = detail::distinct_hashes(keys, hasher_);
    // The square root allows for the larger fluctuations of a small table.
    const auto capacity = static_cast<double>(detail::filter_capacity(hashes.size(), options));
    for (buckets_ =
             static_cast<std::uint64_t>((capacity / kLoad + 3 * std::sqrt(capacity)) / kSlots);
         ; buckets_ += buckets_ / 16) {
      bytes_.assign(buckets_ * kSlots * width_ / 8 + sizeof(std::uint64_t), 0);
      size_ = 0;
      if (std::ranges::all_of(hashes, [this](std::uint64_t hash) { return add(locate(hash)); }))
        return;
    }
  }

  // Returns true for every key that was added, and for a few others.
  bool contains(std::string_view key) const { return test(locate(hasher_(key))); }

  // Sets found[i] to contains(keys[i]), faster than a loop would.
  [[gnu::flatten]] void contains_batch(Keys keys, std::span<bool> found) const {
    lookup_pipeline<32>(
        keys, found, [this](std::string_view key) { return locate(hasher_(key)); },
        [this](const Probe& probe) {
          for (const std::uint64_t bucket : probe.buckets)
            prefetch(&bytes_[bit_of({bucket, 0}) / 8]);
        },
        [this](std::string_view, const Probe& probe) { return test(probe); });
  }

  // Adds the key, and returns whether there was room for it.
  bool insert(std::string_view key) { return add(locate(hasher_(key))); }

  // Removes a key that was added, and returns whether it seemed to be there.
  bool erase(std::string_view key) {
    const Probe probe = locate(hasher_(key));
    const auto place = find(probe, probe.fingerprint);
    if (!place) return false;
    put(*place, 0);
    --size_;
    return true;
  }

  // Returns the false-positive rate that theory gives for what it holds now.
  double expected_fpr() const {
    const double compared = 2 * static_cast<double>(size_) / static_cast<double>(buckets_);
    return -std::expm1(-compared / static_cast<double>(largest_));
  }

 private:
  using Place = detail::CuckooPlace<std::uint64_t>;

  static constexpr std::size_t kSlots = detail::kCuckooSlots;
  static constexpr double kLoad = 0.93;
  static constexpr unsigned kWidestInAWord = 16;

  struct Probe {
    std::array<std::uint64_t, 2> buckets;
    std::uint64_t fingerprint;
  };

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
    return detail::load<std::uint64_t>(&bytes_[bit_of(place) / 8]) >> bit_of(place) % 8;
  }

  std::uint64_t get(Place place) const { return bits_from(place) & largest_; }

  void put(Place place, std::uint64_t fingerprint) {
    std::uint8_t* at = &bytes_[bit_of(place) / 8];
    detail::store(at, detail::load<std::uint64_t>(at) ^ (get(place) ^ fingerprint)
                                                            << bit_of(place) % 8);
  }

  unsigned match(std::uint64_t bucket, std::uint64_t fingerprint) const {
    unsigned matches = 0;
    for (std::size_t i = 0; i < kSlots; ++i)
      matches |= unsigned{get({bucket, i}) == fingerprint} << i;
    return matches;
  }

  std::optional<Place> find(const Probe& probe, std::uint64_t value) const {
    const unsigned matches = match(probe.buckets[0], value) | match(probe.buckets[1], value)
                                                                  << kSlots;
    if (matches == 0) return std::nullopt;
    const std::size_t i = std::countr_zero(matches);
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

  Hasher hasher_;
  unsigned width_;
  std::uint64_t largest_;          // fingerprint
  std::uint64_t lowest_bits_ = 0;  // of a bucket's four fields, if they fit in a word
  std::uint64_t buckets_ = 0;
  std::vector<std::uint8_t> bytes_;
  std::size_t size_ = 0;
};

}  // namespace memberbench

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "../../hash.h"
#include "../bytes.h"
#include "../storage/buffer.h"
#include "../storage/file_reader.h"
#include "../storage/file_writer.h"
#include "equation.h"

namespace memberbench::detail::ribbon {

// At level l, a bucket bumps the hashes whose lowest byte is below kBumpedBelow[l]. Level 0 bumps
// them all, so its equations can always be solved.
inline constexpr std::array<std::uint16_t, 8> kBumpedBelow{256, 66, 47, 35, 25, 16, 8, 0};

inline bool is_bumped(std::uint64_t hash, unsigned level) {
  return (hash & 0xff) < kBumpedBelow[level];
}

// Where a key's window starts, and the hash that its equation is made from.
struct Place {
  std::uint64_t group;
  std::uint64_t hash;
};

// Says where each key's equation is. A layer is a run of buckets, in which a hash picks a group.
// That group's bucket either keeps the key, or bumps it to the next layer, with a new hash.
// By default there is no layer, and so no key passes.
class Layers {
 public:
  Layers() = default;

  // `ends` has the number of buckets up to the end of each layer, and `levels` each one's level.
  Layers(std::span<const std::uint64_t> ends, std::span<const std::uint8_t> levels)
      : ends_(Buffer<std::uint64_t>::copy_of(ends)), levels_(level_bytes(levels.size())) {
    for (std::size_t bucket = 0; bucket < levels.size(); ++bucket) {
      const std::size_t bit = bucket * kLevelBits;
      std::uint8_t* at = &levels_.writable()[bit / 8];
      store(at, static_cast<std::uint16_t>(load<std::uint16_t>(at) | levels[bucket] << bit % 8));
    }
  }

  explicit Layers(FileReader& file)
      : ends_(file.array<std::uint64_t>()), levels_(file.array<std::uint8_t>()) {
    std::uint64_t start = 0;
    for (const std::uint64_t end : ends_.items()) {
      file.require(start < end && end / 8 < levels_.size());
      start = end;
    }
    file.require(levels_.size() == level_bytes(buckets()));
  }

  void write(FileWriter& file) const {
    file.array(ends_.items());
    file.array(levels_.items());
  }

  // A hash that every layer bumps gets a place at which it cannot pass.
  Place place_of(std::uint64_t hash) const {
    const std::uint64_t group = reduce(hash, first_layer_groups_);
    if (bumps(group, hash)) [[unlikely]]
      return later_place_of(hash);
    return {group, hash};
  }

  // Returns, for each bucket, the share of all hashes that have their place in it.
  std::vector<double> bucket_shares() const {
    std::vector<double> shares;
    shares.reserve(buckets());
    double unplaced = 1;
    for (const std::uint64_t end : ends_.items()) {
      const double offered = unplaced / static_cast<double>(end - shares.size());
      unplaced = 0;
      while (shares.size() < end) {
        const double bumped = offered * kBumpedBelow[level_of(shares.size())] / 256;
        shares.push_back(offered - bumped);
        unplaced += bumped;
      }
    }
    return shares;
  }

  std::size_t buckets() const { return ends_.size() == 0 ? 0 : ends_.items().back(); }
  std::size_t memory_bytes() const { return ends_.memory_bytes() + levels_.memory_bytes(); }

 private:
  static constexpr std::size_t kLevelBits = 3;
  static std::size_t level_bytes(std::size_t buckets) { return buckets * kLevelBits / 8 + 2; }

  unsigned level_of(std::size_t bucket) const {
    const std::size_t bit = bucket * kLevelBits;
    return unsigned{load<std::uint16_t>(&levels_[bit / 8])} >> bit % 8 & 7;
  }

  bool bumps(std::uint64_t group, std::uint64_t hash) const {
    return is_bumped(hash, level_of(group / kBucketGroups));
  }

  [[gnu::noinline]] Place later_place_of(std::uint64_t hash) const {
    for (std::size_t layer = 1; layer < ends_.size(); ++layer) {
      hash = remix(hash);
      const std::uint64_t start = ends_[layer - 1] * kBucketGroups;
      const std::uint64_t group = start + reduce(hash, ends_[layer] * kBucketGroups - start);
      if (!bumps(group, hash)) return {group, hash};
    }
    return {0, kUnsatisfiableHash};
  }

  Buffer<std::uint64_t> ends_;
  Buffer<std::uint8_t> levels_ = Buffer<std::uint8_t>::zeros<2>();
  std::uint64_t first_layer_groups_ = ends_.size() == 0 ? 0 : ends_[0] * kBucketGroups;
};

}  // namespace memberbench::detail::ribbon

#pragma once

// Choosing the keys that each bucket bumps, so that the rest fill nearly all of its rows.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "../../hash.h"
#include "../hashing/key_hashes.h"
#include "band.h"
#include "equation.h"
#include "layers.h"

namespace memberbench::detail::ribbon {

// Fills the buckets of one layer after another. They all share one band, so the equations at the
// end of a layer spill into the next, and no rows are lost between the two.
//
// The backlog is the number of rows that earlier groups have taken from a group on. If it falls to
// nothing, rows stay free. If it exceeds the window, the equations have no solution. So a bucket
// bumps just enough to hand on a backlog in between. The paper bumps the keys at the start of a
// bucket; here they are taken evenly from all of it, by the lowest byte of their hashes.
class LayerBuilder {
 public:
  // Adds the equations of these hashes, which are distinct and ascending, to an empty band.
  static Layers fill(Band& band, std::vector<std::uint64_t> hashes) {
    LayerBuilder builder(band);
    while (!hashes.empty()) hashes = distinct(builder.add_layer(hashes));
    return {builder.ends_, builder.levels_};
  }

 private:
  using Hashes = std::span<const std::uint64_t>;

  // A layer is offered this many keys for each row. With more, fewer rows stay free, but more
  // lookups go on to a second layer.
  static constexpr double kLoad = 1.08;
  // With a higher limit, fewer rows stay free, but more buckets fail and are tried again.
  static constexpr double kMostBacklog = 33;
  // The limit is lower before a bucket that starts with many keys in this many groups.
  static constexpr std::size_t kGroupsAhead = 6;

  explicit LayerBuilder(Band& band) : band_(band) {}

  // Returns the next hash of each key that it bumped.
  std::vector<std::uint64_t> add_layer(Hashes hashes) {
    const auto buckets = static_cast<std::size_t>(
        std::ceil(static_cast<double>(hashes.size()) / (kLoad * kBucketRows)));
    first_group_ = next_group();
    groups_ = buckets * kBucketGroups;
    band_.extend_to(first_group_ + groups_);
    ends_.push_back(levels_.size() + buckets);

    std::vector<std::uint64_t> bumped;
    while (levels_.size() < ends_.back()) {
      const Hashes bucket = before_group(hashes, next_group() + kBucketGroups);
      hashes = hashes.subspan(bucket.size());
      const Hashes ahead = before_group(hashes, next_group() + kBucketGroups + kGroupsAhead);
      unsigned level = level_within(bucket, room_before(ahead));
      while (!try_add(bucket, level)) --level;
      levels_.push_back(static_cast<std::uint8_t>(level));
      for (const std::uint64_t hash : bucket) {
        if (is_bumped(hash, level)) bumped.push_back(remix(hash));
      }
    }
    return bumped;
  }

  std::size_t next_group() const { return levels_.size() * kBucketGroups; }
  std::size_t group_of(std::uint64_t hash) const { return first_group_ + reduce(hash, groups_); }

  Hashes before_group(Hashes hashes, std::size_t end) const {
    return {hashes.begin(),
            std::ranges::find_if(hashes, [&](auto hash) { return group_of(hash) >= end; })};
  }

  // Returns how many keys the next bucket should keep at most.
  double room_before(Hashes ahead) const {
    const double surplus = static_cast<double>(ahead.size()) - kLoad * kGroupsAhead * kGroupRows;
    return kBucketRows + kMostBacklog - static_cast<double>(band_.backlog_at(next_group())) -
           (ahead.empty() ? 0 : surplus / 2);
  }

  // Returns the highest level that keeps no more keys than this, or else the last to keep any.
  static unsigned level_within(Hashes bucket, double room) {
    std::array<std::size_t, 256> by_low_byte{};
    for (const std::uint64_t hash : bucket) ++by_low_byte[hash & 0xff];
    std::size_t kept = bucket.size();
    unsigned level = kBumpedBelow.size() - 1;
    for (; level > 1 && static_cast<double>(kept) > room; --level) {
      for (std::size_t byte = kBumpedBelow[level]; byte < kBumpedBelow[level - 1]; ++byte)
        kept -= by_low_byte[byte];
    }
    return level;
  }

  bool try_add(Hashes bucket, unsigned level) {
    for (const std::uint64_t hash : bucket) {
      if (is_bumped(hash, level) || band_.add(group_of(hash), Equation::of(hash))) continue;
      band_.roll_back();
      return false;
    }
    band_.commit();
    return true;
  }

  Band& band_;
  std::vector<std::uint64_t> ends_;
  std::vector<std::uint8_t> levels_;
  // These are the groups of the layer that is being added.
  std::size_t first_group_ = 0;
  std::size_t groups_ = 0;
};

}  // namespace memberbench::detail::ribbon
